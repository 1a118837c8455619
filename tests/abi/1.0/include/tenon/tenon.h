/* Everything that a host program needs. Plugins include <tenon/plugin/...> instead. */
#ifndef TENON_TENON_H
#define TENON_TENON_H

#include <tenon/base.h>
#include <tenon/context.h>
#include <tenon/convert.h>
#include <tenon/embed.h>
#include <tenon/files.h>
#include <tenon/image.h>
#include <tenon/model.h>
#include <tenon/reply.h>
#include <tenon/runtime.h>
#include <tenon/sequence.h>
#include <tenon/vocab.h>

#endif
