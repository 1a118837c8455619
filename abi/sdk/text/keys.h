/* The keys that describe a tokenizer (docs/tokenizers.md). An architecture mends a vocabulary by setting them. */
#ifndef TENON_SDK_TEXT_KEYS_H
#define TENON_SDK_TEXT_KEYS_H

/* GGUF's own. */
#define TENON_KEY_TOKENIZER_MODEL "tokenizer.ggml.model"
#define TENON_KEY_PRE "tokenizer.ggml.pre"
#define TENON_KEY_TOKENS "tokenizer.ggml.tokens"
#define TENON_KEY_TOKEN_TYPES "tokenizer.ggml.token_type"
#define TENON_KEY_SCORES "tokenizer.ggml.scores"
#define TENON_KEY_MERGES "tokenizer.ggml.merges"
#define TENON_KEY_BOS_ID "tokenizer.ggml.bos_token_id"
#define TENON_KEY_EOS_ID "tokenizer.ggml.eos_token_id"
#define TENON_KEY_EOS_IDS "tokenizer.ggml.eos_token_ids"
#define TENON_KEY_EOT_ID "tokenizer.ggml.eot_token_id"
#define TENON_KEY_EOM_ID "tokenizer.ggml.eom_token_id"
#define TENON_KEY_UNKNOWN_ID "tokenizer.ggml.unknown_token_id"
#define TENON_KEY_ADD_BOS "tokenizer.ggml.add_bos_token"
#define TENON_KEY_ADD_EOS "tokenizer.ggml.add_eos_token"
#define TENON_KEY_ADD_SPACE_PREFIX "tokenizer.ggml.add_space_prefix"
#define TENON_KEY_CHAT_TEMPLATE "tokenizer.chat_template"

/* For architectures. */
#define TENON_KEY_PATTERNS "tokenizer.tenon.patterns"             /* texts: PCRE2 passes, in place of `pre` */
#define TENON_KEY_STOP_TOKENS "tokenizer.tenon.stop_tokens"       /* spellings that become control, and stop */
#define TENON_KEY_VISIBLE_TOKENS "tokenizer.tenon.visible_tokens" /* spellings of control tokens that print */
#define TENON_KEY_NFC "tokenizer.tenon.nfc"                       /* bool: normalise text to NFC */

/* What a tokenizer.json can say and GGUF's keys cannot. */
#define TENON_KEY_WHOLE_WORDS "tokenizer.tenon.whole_words"       /* bool: a word that is a token is not merged */
#define TENON_KEY_SPACE_PREFIX "tokenizer.tenon.space_prefix"     /* "never", "always", "missing" or "first" */
#define TENON_KEY_UNKNOWN_TEXT "tokenizer.tenon.unknown_text"     /* "dropped", "each" or "fused" */
#define TENON_KEY_LSTRIP_IDS "tokenizer.tenon.lstrip_ids"         /* tokens that swallow white space before them */
#define TENON_KEY_RSTRIP_IDS "tokenizer.tenon.rstrip_ids"         /* and after them */
#define TENON_KEY_NORMALIZED_IDS "tokenizer.tenon.normalized_ids" /* tokens that are matched after normalising */

/* The values of TENON_KEY_TOKEN_TYPES. */
enum {
    TENON_TOKEN_NORMAL = 1,
    TENON_TOKEN_UNKNOWN = 2,
    TENON_TOKEN_CONTROL = 3,
    TENON_TOKEN_USER_DEFINED = 4,
    TENON_TOKEN_UNUSED = 5,
    TENON_TOKEN_BYTE = 6
};

#endif
