/* The two ends of the floor: sealed datagrams on loopback, and nothing else. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

#include <sodium.h>

/* A datagram is a client's number, a sequence number, the sealed body and its tag. */
#define FLOOR_HEADER_SIZE 8
#define FLOOR_OVERHEAD (FLOOR_HEADER_SIZE + crypto_aead_chacha20poly1305_ietf_ABYTES)
#define FLOOR_ACK_SIZE (FLOOR_OVERHEAD + 8)
#define FLOOR_MAX_SIZE 65000

typedef struct floor_session {
    uint8_t down_key[crypto_aead_chacha20poly1305_ietf_KEYBYTES];
    uint8_t up_key[crypto_aead_chacha20poly1305_ietf_KEYBYTES];
    struct sockaddr_in address; /* the client's */
    int socket;                 /* the client's */
} floor_session;

/* Prints the system's error, and ends the process. */
_Noreturn void floor_fail(const char *action);

/* A socket on a free port of loopback. */
int floor_bind(struct sockaddr_in *address);

/* Makes a datagram of `size` bytes in all. */
void floor_seal(uint8_t *datagram, size_t size, const uint8_t *key, uint32_t client,
                uint32_t sequence);
/* In place. False for one that is too short or not genuine. */
bool floor_open(uint8_t *datagram, size_t size, const uint8_t *key);
uint32_t floor_client_of(const uint8_t *datagram);

/* Opens and acknowledges datagrams, until the other end of the pipe `lifeline` closes. */
void floor_run_clients(const floor_session *sessions, uint32_t count, int lifeline);
