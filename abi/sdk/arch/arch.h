/* Everything that an architecture plugin needs (docs/writing-an-architecture.md). */
#ifndef TENON_SDK_ARCH_ARCH_H
#define TENON_SDK_ARCH_ARCH_H

#include <math.h>
#include <string.h>

#include <tenon/plugin/arch.h>

#include "sdk/arch/drafts.h"
#include "sdk/arch/hugging_face.h"
#include "sdk/arch/keys.h"
#include "sdk/arch/layers.h"
#include "sdk/arch/names.h"
#include "sdk/arch/ops.h"
#include "sdk/arch/recipes.h"
#include "sdk/arch/rope.h"
#include "sdk/arch/text.h"
#include "sdk/arch/weights.h"
#include "sdk/node.h"
#include "sdk/shape.h"

#endif
