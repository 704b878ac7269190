#include "core/features/feature.h"

#include <string.h>

#include "base/text.h"

/* To add a kind, write its row beside its functions, and name it here. */
/* clang-format off */
#define KINDS(X)                                                                                   \
    X(body) X(up) X(down) X(volume) X(rsi) X(cci) X(atr) X(macd) X(signal) /* indicators.c */      \
    X(hour) X(weekday) X(month) X(hour_flags) X(weekday_flags)             /* calendar.c */        \
    X(moves) X(averages) X(traits) X(season)                               /* context_*.c */     \
    X(input)                                                               /* input_kind.c */
/* clang-format on */

#define DECLARE(name) extern const pt_feature_kind pt_feature_##name;
#define ADDRESS(name) &pt_feature_##name,
KINDS(DECLARE)
static const pt_feature_kind *const kinds[] = {KINDS(ADDRESS) NULL};

const pt_setting pt_feature_no_fields[] = {{.name = "type", .kind = PT_SETTING_NESTED}, {0}};

void pt_feature_print(FILE *out, const pt_feature *feature) {
    pt_text_print(out, pt_feature_name(feature));
    if (feature->input.scaling != PT_SCALING_LEVEL)
        fprintf(out, ".%s", pt_scaling_names[feature->input.scaling]);
}

pt_code pt_feature_read(const json_t *json, pt_feature *feature, pt_error *err) {
    bool bare = json_is_string(json);
    const char *type = json_string_value(bare ? json : json_object_get(json, "type"));
    if (!type) return pt_fail(err, PT_ERR_INVALID, "must be a name, or an object with a \"type\"");
    for (const pt_feature_kind *const *kind = kinds; *kind; kind++) {
        if (strcmp((*kind)->name, type) != 0) continue;
        *feature = (*kind)->defaults ? *(*kind)->defaults : (pt_feature){0};
        feature->kind = *kind;
        return bare ? PT_OK : pt_fields_read(json, (*kind)->fields, feature, err);
    }
    pt_fail(err, PT_ERR_INVALID, "unknown feature \"%.64s\"", type);
    for (const pt_feature_kind *const *kind = kinds; *kind; kind++)
        pt_fields_suggest(err, kind == kinds, (*kind)->name);
    return err->code;
}
