/* What the admin listener keeps in the data folder: `admin.token`, and while it runs,
 * `admin.address`, by which the console finds it. */
#pragma once

#include "common/wire/address.h"

typedef struct cw_admin_token {
    char text[257];
} cw_admin_token;

/* One that no file holds. It is short, so that an address with it fits a line. */
cw_admin_token cw_admin_token_generate(void);
bool cw_admin_token_load(const char *data, cw_admin_token *token, cw_error *error);
bool cw_admin_token_load_or_create(const char *data, cw_admin_token *token, cw_error *error);

bool cw_admin_note_address(const char *data, cw_address address, cw_error *error);
void cw_admin_forget_address(const char *data);
bool cw_admin_read_address(const char *data, cw_address *address, cw_error *error);
