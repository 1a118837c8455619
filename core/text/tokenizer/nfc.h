#ifndef TENON_CORE_TEXT_TOKENIZER_NFC_H
#define TENON_CORE_TEXT_TOKENIZER_NFC_H

#include "sdk/bytes.h"

/* Appends `text` in Unicode's normal form C, in linear time, and repaired as by append_repaired(). */
void append_nfc(tenon_bytes *to, const char *text, size_t length);

#endif
