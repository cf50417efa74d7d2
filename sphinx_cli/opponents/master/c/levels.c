#include "master.h"

/* The mistakes of the levels below the top, set so that the steps between levels are about even. */
static const struct {
    int32_t races;
    float misjudging, forgetting, short_sight;
} MISTAKES[MASTER_LEVELS - 1] = {
    {1, 1.30f, 0.110f, 0.80f}, {1, 1.10f, 0.080f, 0.60f}, {1, 0.90f, 0.055f, 0.42f}, {1, 0.70f, 0.035f, 0.26f},
    {1, 0.45f, 0.015f, 0.12f}, {0, 0.07f, 0.015f, 0.12f}, {0, 0.04f, 0.000f, 0.04f},
};

master_settings master_level(int level) {
    master_settings settings = {.inference = MASTER_INFER_FROM_ALL, .limit = 40000, .haste = 0.0002f};
    if (level >= MASTER_LEVELS) return settings;
    int index = level < 1 ? 0 : level - 1;
    settings.inference = MASTER_INFER_NOTHING;
    settings.races = MISTAKES[index].races;
    settings.misjudging = MISTAKES[index].misjudging;
    settings.forgetting = MISTAKES[index].forgetting;
    settings.short_sight = MISTAKES[index].short_sight;
    return settings;
}

master_settings master_racer(void) {
    master_settings settings = master_level(MASTER_LEVELS);
    settings.races = 1;
    settings.inference = MASTER_INFER_NOTHING;
    return settings;
}
