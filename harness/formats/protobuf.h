/* Reads the wire format of protocol buffers. */
#pragma once

#include "base/cursor.h"

typedef struct {
    uint64_t number;
    uint64_t value; /* of a varint; otherwise 0 */
    /* A string's or message's bytes. For a varint, its own, so that a repeated field reads the
     * same whether it is packed or not. */
    Cursor bytes;
} ProtoField;

uint64_t proto_varint(Cursor *cursor);

/* False at the message's end, or with an overrun if it is damaged. */
bool proto_next_field(Cursor *message, ProtoField *field);

/* The last varint field of that number, or 0. */
uint64_t proto_number(Cursor message, uint64_t number);
