tenon_add_test(checksum SOURCES checksum_test.c)
