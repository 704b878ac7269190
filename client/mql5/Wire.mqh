// client/mql5/Wire.mqh: the protobuf encoding, as far as pareto.proto uses it.
#ifndef PARETO_WIRE_MQH
#define PARETO_WIRE_MQH

// Dynamic arrays are the one thing that MQL5 and C++ spell differently.
#ifdef __MQL5__
#define ARRAY(Type, name) Type name[]
#define ARRAY_REF(Type, name) Type &name[]
#endif

enum ParetoWireType { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_SIZED = 2, WIRE_FIXED32 = 5 };

union ParetoDoubleBits {
    double real;
    ulong bits;
};

union ParetoFloatBits {
    float real;
    uint bits;
};

class ParetoWriter {
  public:
    ARRAY(uchar, bytes);

    void Byte(ulong value) {
        int size = ArraySize(bytes);
        ArrayResize(bytes, size + 1, 4096);
        bytes[size] = (uchar)(value & 0xFF);
    }

    void Append(const ARRAY_REF(uchar, source), int count) {
        for (int i = 0; i < count; i++) Byte(source[i]);
    }

    void Number(int field, ulong value) {
        Tag(field, WIRE_VARINT);
        Varint(value);
    }

    void Real(int field, double value) {
        ParetoDoubleBits both;
        both.real = value;
        Tag(field, WIRE_FIXED64);
        for (int shift = 0; shift < 64; shift += 8) Byte(both.bits >> shift);
    }

    void Text(int field, string text) {
        if (StringLen(text) == 0) return;
        ARRAY(uchar, utf8);
        int count = StringToCharArray(text, utf8, 0, -1, CP_UTF8);
        Sized(field, utf8, count - 1); // Without the terminating zero.
    }

    void Message(int field, const ParetoWriter &inner) {
        Sized(field, inner.bytes, ArraySize(inner.bytes));
    }

  private:
    void Varint(ulong value) {
        for (; value >= 0x80; value >>= 7) Byte(value | 0x80);
        Byte(value);
    }

    void Tag(int field, ParetoWireType type) { Varint((ulong)(field * 8 + (int)type)); }

    void Sized(int field, const ARRAY_REF(uchar, source), int count) {
        Tag(field, WIRE_SIZED);
        Varint((ulong)count);
        Append(source, count);
    }
};

// Walks the fields of one message. An index out of range would end the Expert Advisor, so every
// byte goes through Take().
class ParetoReader {
  public:
    ARRAY(uchar, bytes);
    int field;    // The current field's number,
    ulong number; // and its value if it is an integer or a float's bits.
    bool broken;

    ParetoReader() : field(0), number(0), broken(false), m_at(0), m_start(0) {}

    // Moves to the next field. False at the end, or where the message is broken.
    bool Next() {
        if (broken || m_at == ArraySize(bytes)) return false;
        ulong tag = Varint();
        int type = (int)(tag & 7);
        field = (int)(tag >> 3);
        if (type == WIRE_VARINT || type == WIRE_SIZED)
            number = Varint();
        else if (type == WIRE_FIXED64)
            number = Fixed(8);
        else if (type == WIRE_FIXED32)
            number = Fixed(4);
        else
            broken = true;
        m_start = m_at;
        if (type == WIRE_SIZED) {
            if (number > (ulong)(ArraySize(bytes) - m_at))
                broken = true;
            else
                m_at += (int)number;
        }
        return !broken;
    }

    double Real() {
        ParetoFloatBits both;
        both.bits = (uint)number;
        return both.real;
    }

    string Text() {
        if (m_at == m_start) return "";
        return CharArrayToString(bytes, m_start, m_at - m_start, CP_UTF8);
    }

    // Hands the current field's message to a reader that has not been used yet.
    void Message(ParetoReader &inner) {
        ArrayResize(inner.bytes, m_at - m_start);
        for (int i = m_start; i < m_at; i++) inner.bytes[i - m_start] = bytes[i];
    }

    void Reals(ARRAY_REF(double, values)) {
        int count = (m_at - m_start) / 4;
        if ((m_at - m_start) % 4 != 0) broken = true;
        ArrayResize(values, count);
        m_at = m_start;
        for (int i = 0; i < count; i++) {
            number = Fixed(4);
            values[i] = Real();
        }
    }

    void Numbers(ARRAY_REF(int, values)) {
        int end = m_at;
        for (m_at = m_start; m_at < end && !broken;) {
            int count = ArraySize(values);
            ArrayResize(values, count + 1);
            values[count] = (int)Varint();
        }
        if (m_at != end) broken = true;
    }

  private:
    int m_at;
    int m_start; // The current field's bytes are [m_start, m_at).

    ulong Take() {
        if (m_at < ArraySize(bytes)) return bytes[m_at++];
        broken = true;
        return 0;
    }

    ulong Fixed(int size) {
        ulong value = 0;
        for (int i = 0; i < size; i++) value |= Take() << (8 * i);
        return value;
    }

    ulong Varint() {
        ulong value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            ulong part = Take();
            value |= (part & 0x7F) << shift;
            if (part < 0x80) return value;
        }
        broken = true;
        return 0;
    }
};

#endif
