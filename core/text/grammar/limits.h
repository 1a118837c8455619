/* The limits that docs/grammars.md states. */
#ifndef TENON_CORE_TEXT_GRAMMAR_LIMITS_H
#define TENON_CORE_TEXT_GRAMMAR_LIMITS_H

#define MOST_GRAMMAR_BYTES (8 << 20)
#define MOST_GROUP_DEPTH 200 /* of parentheses, in a grammar or a pattern */
#define MOST_REPEATS 1000000000
#define MOST_TERMS (1 << 21)
#define MOST_TERM_DEPTH 1000 /* of recursion over terms, at under 200 bytes of stack each */
#define MOST_STEPS (1 << 24) /* to read a grammar or a schema */
#define MOST_TOKEN_STEPS (1 << 21)

#define MOST_AUTOMATON_STATES 20000
#define MOST_SCHEMA_DEPTH 100
#define MOST_SCHEMA_BRANCHES 4096 /* of one value, once anyOf, oneOf and allOf are multiplied out */

#endif
