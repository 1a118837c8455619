#ifndef TENON_ARCHS_LLAMA_PARSER_H
#define TENON_ARCHS_LLAMA_PARSER_H

#include <tenon/plugin/parser.h>

extern const tenon_parser parser;

#endif
