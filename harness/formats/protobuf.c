#include "formats/protobuf.h"

enum {
    WIRE_VARINT = 0,
    WIRE_64_BITS = 1,
    WIRE_BYTES = 2,
    WIRE_32_BITS = 5,
};

uint64_t proto_varint(Cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

bool proto_next_field(Cursor *message, ProtoField *field)
{
    if (!cursor_left(message))
        return false;
    uint64_t tag = proto_varint(message);
    uint64_t wire = tag & 7;
    *field = (ProtoField){.number = tag >> 3, .bytes.at = message->at};
    if (wire == WIRE_VARINT)
        field->value = proto_varint(message);
    else if (wire == WIRE_BYTES)
        field->bytes.at = cursor_take(message, proto_varint(message));
    else if (wire == WIRE_64_BITS || wire == WIRE_32_BITS)
        cursor_take(message, wire == WIRE_64_BITS ? 8 : 4);
    else
        cursor_fail(message);
    field->bytes.end = message->at;
    return !message->overrun;
}

uint64_t proto_number(Cursor message, uint64_t number)
{
    uint64_t value = 0;
    for (ProtoField field; proto_next_field(&message, &field);)
        if (field.number == number)
            value = field.value;
    return value;
}
