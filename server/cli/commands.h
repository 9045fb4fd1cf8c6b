/* The subcommands, one per file. `argv[0]` is the subcommand's name, and the result is the exit
 * status. To add one, declare it here, and list it in main.c and CMakeLists.txt. */
#pragma once

enum {
    CW_EXIT_OK = 0,
    CW_EXIT_FAILED = 1, /* a bad world or file, or a failed test */
    CW_EXIT_USAGE = 2,  /* a wrong call */
};

#define CW_DEFAULT_ADDRESS "127.0.0.1:4000"

int cw_command_bench(int argc, char **argv);
int cw_command_bots(int argc, char **argv);
int cw_command_check(int argc, char **argv);
int cw_command_client(int argc, char **argv);
int cw_command_console(int argc, char **argv);
int cw_command_demo(int argc, char **argv);
int cw_command_generate(int argc, char **argv);
int cw_command_key(int argc, char **argv);
int cw_command_level(int argc, char **argv);
int cw_command_new(int argc, char **argv);
int cw_command_pack(int argc, char **argv);
int cw_command_serve(int argc, char **argv);
int cw_command_store(int argc, char **argv);
int cw_command_test(int argc, char **argv);
int cw_command_token(int argc, char **argv);
