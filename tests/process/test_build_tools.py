"""The usual build tools work in the sandbox, with libraries that the organiser has downloaded for them."""

import json
import os
import re
import subprocess
import threading
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from archives import tarred, under, write
from in_process import invoke
from tools_needed import LINUX_ONLY, require_tool

pytestmark = [LINUX_ONLY, pytest.mark.heavy]

DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
# It plays the first legal action. A bot below only starts it once its own library has worked.
PLAYER = """\
while read -r word rest; do
  case $word in
    sphinx) echo sphinxok ;;
    isready) echo readyok ;;
    go) set -- ${rest#*legal }; echo "bestmove $1" ;;
    quit) exit ;;
  esac
done
"""
JAVA_LIBRARY = 'package lib; public class Word { public static String it() { return "works"; } }'
JAVA_MAIN = "public class Main { public static void main(String[] a) { System.out.println(%s); } }"


@pytest.fixture(autouse=True)
def sandbox():
    require_tool("bwrap")


@pytest.fixture
def registry():
    """The address of a server for the folder `registry`, from which the organiser downloads."""
    Path("registry").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=Path("registry").absolute())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def download(*command, folder, **variables):
    """Run a tool as the organiser would, with `home` as the home folder."""
    real = {
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "PATH": os.environ["PATH"],
    }
    Path("home").mkdir(exist_ok=True)
    subprocess.run(
        command, cwd=folder, env=real | {"HOME": str(Path("home").absolute())} | variables, check=True
    )


def assert_plays(files, build, proof, *readable):
    """Enter a bot, which plays only if the command `proof` prints `works`."""
    start = f'[ "$({proof})" = works ] || exit 1\n{PLAYER}'
    write(
        files | {"bot.toml": f"build = {json.dumps(build)}\nrun = 'sh start.sh'", "start.sh": start},
        "entries/it",
    )
    flags = [word for path in readable for word in ("--readable", path)]
    quick = ["--games", 2, "--max-rounds", 1, "-j", 1, "--start-timeout", 60]
    table = invoke("tournament", "--bots", "entries", "--bot", "random", *flags, *quick, "--json").stdout
    assert [row["forfeits"] for row in json.loads(table)["standings"]] == [0, 0]


def test_cmake():
    require_tool("cmake")
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(it C)\nadd_executable(it it.c)",
        "it.c": '#include <stdio.h>\nint main(void) { puts("works"); }',
    }
    assert_plays(files, "sh -c 'cmake -B build && cmake --build build'", "build/it")


def test_cargo(registry):
    require_tool("cargo")
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    library = {"Cargo.toml": manifest.format("word"), "src/lib.rs": 'pub const IT: &str = "works";'}
    crate = tarred(under("word-1.0.0", library))
    listed = {"name": "word", "vers": "1.0.0", "deps": [], "features": {}, "cksum": sha256(crate).hexdigest()}
    index = {"config.json": json.dumps({"dl": registry + "/{crate}.crate"}), "wo/rd/word": json.dumps(listed)}
    write(index | {"word.crate": crate}, "registry")
    files = {
        "Cargo.toml": manifest.format("it") + '[dependencies]\nword = { version = "1", registry = "class" }',
        ".cargo/config.toml": f'[registries.class]\nindex = "sparse+{registry}/"',
        "src/main.rs": 'fn main() { println!("{}", word::IT); }',
    }
    download("cargo", "fetch", folder=write(files, "model"))
    assert_plays(files, "cargo build --release", "target/release/it", "home/.cargo/registry")


def test_npm(registry):
    require_tool("npm")
    library = {"package.json": '{"name": "word", "version": "1.0.0"}', "index.js": "exports.it = 'works'"}
    write({"word.tgz": tarred(under("package", library))}, "registry")
    files = {"package.json": json.dumps({"dependencies": {"word": f"{registry}/word.tgz"}})}
    download("npm", "install", "--no-audit", "--no-update-notifier", folder=write(files, "model"))
    files["package-lock.json"] = Path("model/package-lock.json").read_text()
    assert_plays(files, "npm ci", "node -p \"require('word').it\"", "home/.npm")


def test_maven():
    require_tool("mvn")
    plugin = DEBIAN_REPOSITORY / "org/apache/maven/plugins/maven-compiler-plugin"
    if not plugin.is_dir() or not (DEBIAN_REPOSITORY / "org/junit/junit-bom").is_dir():
        pytest.skip("Debian's libmaven-compiler-plugin-java and junit5 are not installed")
    Path("home/.m2").mkdir(parents=True)
    Path("home/.m2/repository").symlink_to(DEBIAN_REPOSITORY)
    pom = """<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>it</artifactId>
    <version>1</version><properties><maven.compiler.release>11</maven.compiler.release></properties>
    <dependencies><dependency><groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId>
    <version>debian</version></dependency></dependencies></project>"""
    main = JAVA_MAIN % 'org.apache.commons.lang3.StringUtils.reverse("skrow")'
    version = next(path.name for path in plugin.iterdir() if path.name[0].isdigit())
    assert_plays(
        {"pom.xml": pom, "src/main/java/Main.java": main},
        f"mvn -o org.apache.maven.plugins:maven-compiler-plugin:{version}:compile",
        "java -cp target/classes:/usr/share/java/commons-lang3.jar Main",
        "home/.m2",
    )


def test_gradle(registry):
    require_tool("gradle")
    said = subprocess.run(["gradle", "--version"], capture_output=True, text=True, check=True).stdout
    write({"Word.java": JAVA_LIBRARY})
    published = Path("registry/lib/word/1")
    write(
        {
            "word-1.pom": "<project><groupId>lib</groupId><artifactId>word</artifactId>\n"
            "<version>1</version></project>"
        },
        published,
    )
    subprocess.run(["javac", "-d", "classes", "Word.java"], check=True)
    subprocess.run(["jar", "cf", published / "word-1.jar", "-C", "classes", "."], check=True)
    script = """apply plugin: 'java'
    repositories { %s }
    dependencies { implementation 'lib:word:1' }
    jar { from { configurations.runtimeClasspath.collect { zipTree(it) } } }"""
    files = {
        "settings.gradle": "rootProject.name = 'it'",
        "src/main/java/Main.java": JAVA_MAIN % "lib.Word.it()",
    }
    if int(re.search(r"Gradle (\d+)", said)[1]) >= 7:
        files["build.gradle"] = script % f"maven {{ url = '{registry}'; allowInsecureProtocol = true }}"
        home = str(Path("home/.gradle").absolute())
        download("gradle", "--no-daemon", "jar", folder=write(files, "model"), GRADLE_USER_HOME=home)
    else:  # Debian's cannot share its own store
        files["build.gradle"] = script % "mavenLocal()"
        Path("home/.m2").mkdir(parents=True)
        Path("registry").rename("home/.m2/repository")
    assert_plays(files, "gradle --offline jar", "java -cp build/libs/it.jar Main", "home")
