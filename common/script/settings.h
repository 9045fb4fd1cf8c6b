/* A world's settings, which docs/settings.md describes. Plain data: copy it freely. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct cw_settings {
    char player[256]; /* a type with a cell part, or empty */
    char extends[8];  /* "stock", or empty */
    char level[4096]; /* as written: a path from the world's folder, or empty */
    char game[8];     /* empty to guess it */
    double units_per_metre;
    uint32_t skill;
    bool deathmatch;
    char assets[4096]; /* the folder's path, with the world's folder in front */
    double tick_rate;
    uint32_t max_entities;
    uint32_t max_clients; /* never above max_entities */
    bool dormancy, huge_pages;
    struct {
        double radius, margin;
        uint32_t cache_entities;
        double cache_seconds;
        bool vectorised;
    } interest;
    struct {
        double top_speed; /* 0 for no limit */
        double tolerance;
        double jump_speed, rewind_seconds;
        bool inputs_only;
    } movement;
    struct {
        uint32_t bytes_per_second;
        double timeout_seconds;
        uint32_t calls_per_second, thrifty_clients, overload_levels;
        bool allow_guests;
        bool websocket;
        char origins[2048], trusted_proxies[2048]; /* lists, separated by commas or spaces */
        uint32_t connections_per_address;
        char page[4096]; /* the folder's path, with the world's folder in front, or empty */
    } net;
    struct {
        bool allow_registering;
        uint32_t registrations_per_hour, shortest_password, hash_threads;
        char token_keys[4096]; /* as written: a path from the world's folder, or empty */
        char token_audience[256];
        uint32_t token_seconds;
    } accounts;
    struct {
        double time_limit; /* 0 for none */
        double call_timeout;
        char venv[4096];
    } script;
    struct {
        double margin, ghost_distance, least_load, first_border_x, first_border_z, lease_seconds;
        uint32_t handovers_per_tick;
        double drain_seconds;
        char name[65];
        char nats[4096]; /* empty for no cluster; it may hold a password */
        char nats_credentials[4096], nats_ca[4096], nats_certificate[4096], nats_key[4096];
    } cluster;
    struct {
        char url[4096]; /* empty for SQLite; it may hold a password */
        double shutdown_seconds;
    } store;
    struct {
        char format[8], level[8]; /* empty for the default */
    } log;
    struct {
        char hosts[2048]; /* a list, like net.origins */
    } admin;
} cw_settings;
