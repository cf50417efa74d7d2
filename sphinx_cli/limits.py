"""The limits on input that docs/limits.md lists. Bounds on one algorithm's work stand beside it."""

KIB = 1024
MIB = KIB * KIB

FILE_BYTES = MIB
FILE_NESTING = 16
FILE_TOKENS = 60_000  # keys, values, and the signs . = [ { between them
COMMAND_CHARS = 32_000  # Windows allows little more
ENV_CHARS = 100_000  # all of one bot's `env`
BOARD_SIZE_MIN = 4  # the smallest spiral with room for six cards
BOARD_SIZE_MAX = 31  # keeps the `board` line under the protocol's 16 KiB
DIE_FACES = 100
DIE_NUMBER = 99
ENTRANTS = 1000
GAMES = 100_000_000
PAIRINGS = 1_000_000  # tables stored in one run
ENORMOUS_GAMES = 50_000  # a round-robin above this is warned of
ROUNDS = 10_000
CONCURRENCY = 1024
MEMORY_MB = 100_000_000
SECONDS = 1_000_000  # any clock or deadline; its milliseconds fit 31 bits
ELO = 1000  # the bounds of a sequential test
ANCHOR_ELO = 100_000  # the rating at which --anchor can fix a bot
NAME_CHARS = 64
SEED_CHARS = 256
ROLLOUT_GAMES = 1_000_000  # for each answer
SUITE_BYTES = MIB
OPTION_CHARS = 4096

BOT_LINE_BYTES = 64 * KIB
INFO_BYTES = 64 * KIB  # for each seat and game
STDERR_BYTES = 16 * KIB  # for each seat and game; the end is kept
BETWEEN_GAMES_BYTES = 4 * KIB
BOT_OPTIONS = 256
BOT_WRITES_PATTERNS = 32  # under each of `writes`, `reads` and `ignore` in a bot.toml
READABLE_PATHS = 1000  # for one bot, or for a league
BOT_PROCESSES = 256
BOT_FOLDER_FILES = 100_000
BOT_FOLDER_BYTES = 16 * 1024 * MIB  # of one copy
BOT_DIGEST_BYTES = 1024 * MIB  # of one bot; further files are compared by size and time
BOT_OUTSIDE_FILES = 1000  # of a folder that a bot uses in place; a larger one is compared by its dates
BOT_FOLDER_SHIPPED_BYTES = 256 * MIB
BUILD_SECONDS = 600
BUILD_OUTPUT_BYTES = 64 * KIB
SANDBOX_TMP_BYTES = 256 * MIB
RECORD_BYTES = 64 * MIB

SUBMISSION_BYTES = 256 * MIB  # one entry of a league, unpacked
SUBMISSION_FILES = 10_000
ARCHIVE_NESTING = 3  # archives inside archives
SUBMISSION_ARCHIVES = 20  # that are opened for one submission; each keeps a file or two open
TAR_LISTING_CPU_S = 30
PATH_DEPTH = 40  # folders inside folders in a submission
DOWNLOAD_BYTES = 1024 * MIB  # one folder or archive of many submissions, unpacked
DOWNLOAD_FILES = 200_000
ROSTER_BYTES = 8 * MIB

UPLOADS_PER_HOUR = 20  # of one entrant to an arena, broken ones too
PRACTICES_PER_HOUR = 10  # of one entrant
UPLOADS_WAITING = 3  # of one entrant
QUEUE_UPLOADS = 1000
QUEUE_BYTES = 4096 * MIB
UPLOAD_SECONDS = 300  # for one to arrive
