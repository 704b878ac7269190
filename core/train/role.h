/* core/train/role.h: how one parameter is trained. */
#pragma once

typedef enum __attribute__((packed)) {
    PT_ROLE_FROZEN,
    PT_ROLE_PLAIN,
    PT_ROLE_DECAYED,
    PT_ROLE_SLOW,
    PT_ROLE_FAST,
    PT_ROLE_GATE, /* Fast, and under the L1 penalty. */
} pt_role;
