/* Choosing a reader. */
#include "common/core/names.h"
#include "common/level/builder.h"

static const char *const format_names[] = {"map", "ent", "bsp", "tmx", "tmj"};

const char *cw_level_format_name(cw_level_format format) {
    return format_names[format];
}

static bool find_format(const char *path, cw_level_format *format) {
    const char *dot = strrchr(path, '.');
    const char *suffix = dot ? dot + 1 : "";
    suffix = cw_same_letters(suffix, "json")  ? "tmj"
             : cw_same_letters(suffix, "xml") ? "tmx"
                                              : suffix;
    for (*format = CW_LEVEL_MAP; *format <= CW_LEVEL_TMJ; (*format)++) {
        if (cw_same_letters(suffix, format_names[*format])) {
            return true;
        }
    }
    return false;
}

static void read_level(cw_level_builder *self, cw_bytes bytes) {
    if (!find_format(self->file, &self->level.format)) {
        cw_level_fail(self, 0, "a level's name must end in .map, .ent, .bsp, .tmx, .tmj or .json");
    } else if (self->level.format <= CW_LEVEL_ENT) {
        cw_buffer text = {0};
        cw_level_read_map(self, cw_level_decode(self, bytes, &text));
        cw_buffer_free(&text);
    } else if (self->level.format == CW_LEVEL_BSP) {
        cw_level_read_bsp(self, bytes);
    } else {
        cw_level_read_tiled(self, bytes);
    }
}

cw_level *cw_level_load(const char *path, const cw_level_options *options, cw_problems *problems) {
    cw_level_options chosen = options ? *options : (cw_level_options){0};
    double units =
        chosen.units_per_metre == 0 ? CW_DEFAULT_UNITS_PER_METRE : chosen.units_per_metre;
    cw_level_builder self = {
        .level = {.game = chosen.game, .game_reason = "it was given", .units_per_metre = units},
        .file = path,
        .problems = problems};
    crypto_generichash_init(&self.digest, NULL, 0, CW_LEVEL_DIGEST_SIZE);
    cw_buffer bytes = {0};
    cw_error error;
    if (!(units > 0) || !isfinite(units)) {
        cw_level_fail(&self, 0, "units_per_metre is %g, but must be above 0", units);
    } else if (cw_level_read_file(&self, path, &bytes, &error)) {
        read_level(&self, cw_buffer_bytes(&bytes));
    } else {
        cw_level_fail(&self, 0, "%s", error.message);
    }
    cw_buffer_free(&bytes);
    return cw_level_finish(&self);
}
