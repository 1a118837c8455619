#include "driver/modules.h"

#include "driver/fatbin.h"
#include "driver/streams.h"

#include <stdlib.h>

/* The first driver whose compiler reads this version of PTX. CUDA 12.5 and 12.6 share 8.5, and there was no 12.7. */
static uint32_t driver_for(const struct program *program)
{
    const uint32_t minor = program->version % 10;
    return toolkit_of(program) * 1000 + (toolkit_of(program) == 12 && minor > 5 ? minor + 1 : minor) * 10;
}

static CUresult check_compatibility(const struct program *program, const struct image *image)
{
    const uint32_t version = (uint32_t)driver.profile.version;
    if (image->is_machine_code)
        return version / 1000 < toolkit_of(program) ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
    if (version < driver_for(program))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    return program->target > current_context()->gpu->sm ? CUDA_ERROR_INVALID_PTX : CUDA_SUCCESS;
}

static CUresult decode(struct kernel *kernel)
{
    struct trouble trouble;
    if (decode_kernel(kernel, &trouble))
        return CUDA_SUCCESS;
    return complain((CUresult)trouble.code, "%.*s: %s", kernel->name.length, kernel->name.start, trouble.message);
}

static CUresult read_module(CUmodule module, const struct image *image)
{
    struct program *program = &module->program;
    struct trouble trouble;
    if (!read_program(program, &trouble))
        return complain((CUresult)trouble.code, "%s", trouble.message);
    CUresult result = check_compatibility(program, image);
    if (result)
        return result;
    module->functions = obtain(program->kernel_count * sizeof *module->functions);
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        module->functions[i] = (struct CUfunc_st){module, &program->kernels[i], -1};
        if (driver.profile.loads_eagerly && decode(&program->kernels[i]))
            result = CUDA_ERROR_INVALID_PTX;
    }
    return result;
}

static void free_module(CUmodule module)
{
    free_program(&module->program);
    free(module->functions);
    remove_object(module);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE);
    struct image chosen;
    CUresult result = choose_image(image, current_context()->gpu, &chosen);
    if (result)
        return result;
    CUmodule loaded = add_object(OBJECT_MODULE, sizeof *loaded);
    loaded->program = (struct program){.text = chosen.ptx, .owner = current_context()};
    loaded->binary_version = chosen.binary_version;
    result = read_module(loaded, &chosen);
    if (result)
        free_module(loaded);
    else
        *module = loaded;
    return result;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE | RELEASES);
    const CUresult result = check_object(hmod, OBJECT_MODULE);
    if (result)
        return result;
    drain_context(current_context());
    free_module(hmod);
    return call.overrule;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER(NEEDS_CONTEXT);
    const CUresult result = check_object(hmod, OBJECT_MODULE);
    if (result)
        return result;
    for (uint32_t i = 0; i < hmod->program.kernel_count; i++) {
        if (word_is(hmod->program.kernels[i].name, name)) {
            *hfunc = &hmod->functions[i];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

static CUresult check_function(CUfunction function)
{
    for (struct object *object = driver.objects; object; object = object->next) {
        CUmodule module = (CUmodule)object;
        if (object->kind == OBJECT_MODULE &&
            (uintptr_t)function - (uintptr_t)module->functions < module->program.kernel_count * sizeof *function)
            return check_object(module, OBJECT_MODULE);
    }
    return complain(CUDA_ERROR_INVALID_HANDLE, "no such function");
}

CUresult prepare_function(CUfunction function)
{
    const CUresult result = check_function(function);
    return result ? result : decode(function->kernel);
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER(NEEDS_CONTEXT);
    const CUresult result = prepare_function(hfunc);
    if (result)
        return result;
    if (attrib == CU_FUNC_ATTRIBUTE_PTX_VERSION)
        *pi = (int)hfunc->module->program.target;
    else if (attrib == CU_FUNC_ATTRIBUTE_BINARY_VERSION)
        *pi = (int)hfunc->module->binary_version;
    else if (attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        *pi = (int)hfunc->kernel->max_threads;
    else if (attrib == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
        *pi = (int)hfunc->kernel->static_shared;
    else
        return complain(CUDA_ERROR_NOT_SUPPORTED, "attribute %d is not emulated", (int)attrib);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    ENTER(NEEDS_CONTEXT);
    const CUresult result = prepare_function(hfunc);
    if (result || attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return result;
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return complain(CUDA_ERROR_NOT_SUPPORTED, "attribute %d is not emulated", (int)attrib);
    const uint32_t most = current_context()->gpu->max_shared;
    if (value < 0 || (uint32_t)value + hfunc->kernel->static_shared > most)
        return complain(CUDA_ERROR_INVALID_VALUE,
                        "%d dynamic and %u static bytes of shared memory exceed the device's %u", value,
                        hfunc->kernel->static_shared, most);
    hfunc->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}
