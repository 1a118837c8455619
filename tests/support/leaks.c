/* LeakSanitizer asks a program, by this name, which leaks to overlook. */
__attribute__((visibility("default"))) const char *overlooked_leaks(void) __asm__("__lsan_default_suppressions");

/* Criterion never frees its copy of CRITERION_OUTPUTS. */
const char *overlooked_leaks(void)
{
    return "leak:criterion_handle_args\n";
}
