/* A rectangle on the XZ plane. Its sides may be infinite. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef enum cw_axis {
    CW_AXIS_X,
    CW_AXIS_Z,
    CW_AXIS_COUNT,
} cw_axis;

typedef struct cw_point {
    double at[CW_AXIS_COUNT];
} cw_point;

/* It holds its low sides, and not its high ones. */
typedef struct cw_area {
    double low[CW_AXIS_COUNT], high[CW_AXIS_COUNT];
} cw_area;

#define CW_EVERYWHERE ((cw_area){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}})
#define CW_NO_AREA ((cw_area){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

/* Whether it would hold the point if each side were `slack` further out. */
static inline bool cw_area_holds(const cw_area *area, cw_point point, double slack) {
    return point.at[0] >= area->low[0] - slack && point.at[0] < area->high[0] + slack &&
           point.at[1] >= area->low[1] - slack && point.at[1] < area->high[1] + slack;
}

static inline cw_area cw_area_around(cw_point point, double reach) {
    return (cw_area){{point.at[0] - reach, point.at[1] - reach},
                     {point.at[0] + reach, point.at[1] + reach}};
}

static inline cw_area cw_area_grown(cw_area area, double reach) {
    return (cw_area){{area.low[0] - reach, area.low[1] - reach},
                     {area.high[0] + reach, area.high[1] + reach}};
}

static inline cw_area cw_area_joined(cw_area a, cw_area b) {
    return (cw_area){{fmin(a.low[0], b.low[0]), fmin(a.low[1], b.low[1])},
                     {fmax(a.high[0], b.high[0]), fmax(a.high[1], b.high[1])}};
}

static inline bool cw_areas_are_equal(const cw_area *a, const cw_area *b) {
    return a->low[0] == b->low[0] && a->low[1] == b->low[1] && a->high[0] == b->high[0] &&
           a->high[1] == b->high[1];
}

static inline bool cw_areas_meet(const cw_area *a, const cw_area *b) {
    return a->low[0] < b->high[0] && b->low[0] < a->high[0] && a->low[1] < b->high[1] &&
           b->low[1] < a->high[1];
}
