#ifndef TENON_ARCHS_GEMMA4_PARSER_H
#define TENON_ARCHS_GEMMA4_PARSER_H

#include <tenon/plugin/parser.h>

extern const tenon_parser parser;

#endif
