#include "master.h"

/* The mistakes of the levels below the top, tuned so that the steps between levels are about even. */
static const struct {
    int32_t races;
    float misjudging, forgetting, short_sight;
} MISTAKES[MASTER_LEVELS - 1] = {
    {1, 1.25f, 0.102f, 0.75f}, {1, 1.13f, 0.084f, 0.63f}, {1, 0.98f, 0.065f, 0.49f},
    {1, 0.80f, 0.045f, 0.34f}, {1, 0.58f, 0.025f, 0.19f}, {0, 0.08f, 0.020f, 0.16f},
    {0, 0.05f, 0.003f, 0.06f},
};

/* Tuned. A higher price gains little more against a master, and costs against a bot that does not infer. */
static const float SECRECY = 0.3f;
/* Too little to outweigh any real difference in value. */
static const float HASTE = 0.0002f;
/* Ordinary turns have a few hundred positions. This many take a few milliseconds. */
enum { LIMIT = 40000 };

master_settings master_level(int level) {
    master_settings settings = {.inference = MASTER_INFER_FROM_ALL,
                                .samples = MASTER_DEFAULT_SAMPLES,
                                .limit = LIMIT,
                                .haste = HASTE,
                                .secrecy = SECRECY};
    if (level >= MASTER_LEVELS) return settings;
    int index = level < 1 ? 0 : level - 1;
    settings.inference = MASTER_INFER_NOTHING;
    settings.samples = 0;
    settings.races = MISTAKES[index].races;
    settings.misjudging = MISTAKES[index].misjudging;
    settings.forgetting = MISTAKES[index].forgetting;
    settings.short_sight = MISTAKES[index].short_sight;
    return settings;
}

master_settings master_racer(void) {
    master_settings settings = master_level(MASTER_LEVELS);
    settings.races = 1;
    settings.samples = 0;
    settings.inference = MASTER_INFER_NOTHING;
    return settings;
}
