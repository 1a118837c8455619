/* A shared library that is no plugin. */
extern const int fake_library;
const int fake_library = 1;
