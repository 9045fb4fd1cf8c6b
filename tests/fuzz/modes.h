/* Every mode, by the file that has it. */
#pragma once

#include "tests/fuzz/harness.h"

extern const fuzz_mode fuzz_admin_requests, fuzz_console_words, fuzz_plain_console; /* admin.c */
extern const fuzz_mode fuzz_frames, fuzz_plan, fuzz_mail;                           /* cluster.c */
extern const fuzz_mode fuzz_token, fuzz_key_text;                        /* credentials.c */
extern const fuzz_mode fuzz_definitions;                                 /* definitions.c */
extern const fuzz_mode fuzz_greetings;                                   /* greetings.c */
extern const fuzz_mode fuzz_map, fuzz_ent, fuzz_bsp, fuzz_tmx, fuzz_tmj; /* levels.c */
extern const fuzz_mode fuzz_cells, fuzz_bases, fuzz_garbled_cells,
    fuzz_garbled_bases;                                                     /* members.c */
extern const fuzz_mode fuzz_whole_save, fuzz_cell_part, fuzz_packed_entity; /* saves.c */
extern const fuzz_mode fuzz_toml, fuzz_kbengine, fuzz_assignments;          /* settings.c */
extern const fuzz_mode fuzz_replies, fuzz_updates;                          /* to_client.c */
extern const fuzz_mode fuzz_login, fuzz_requests;                           /* to_server.c */
extern const fuzz_mode fuzz_value, fuzz_edit, fuzz_stored_row;              /* values.c */
extern const fuzz_mode fuzz_web;                                            /* web.c */
