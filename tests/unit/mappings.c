// A mapped file that is cut short between two looks at it.
#include "irlens/files.h"

#include <criterion/criterion.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 3 * 4096 };

static volatile char *map_new_file(int *fd)
{
    char path[] = "/tmp/irlens-mapping-XXXXXX", bytes[SIZE];
    *fd = mkstemp(path);
    unlink(path);
    memset(bytes, 'x', sizeof bytes);
    cr_assert(irl_write_all(*fd, bytes, sizeof bytes));
    irl_mappings_guard();
    return mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE, *fd, 0);
}

Test(mappings, read_as_zeros_once_cut_short)
{
    int fd;
    volatile char *bytes = map_new_file(&fd);
    struct irl_mapping *mapping = irl_mapping_create((void *)bytes, SIZE);
    cr_assert(mapping && !irl_mapping_has_changed(mapping) && bytes[SIZE - 1] == 'x');
    cr_assert_eq(ftruncate(fd, 1), 0);
    cr_expect_eq(bytes[SIZE - 1], 0);
    cr_expect_eq(bytes[0], 0);
    cr_expect_eq(irl_mapping_faults(), 1);
    cr_expect(irl_mapping_has_changed(mapping));
    irl_mapping_destroy(mapping);
}

Test(mappings, may_be_cut_short_before_they_are_watched)
{
    int fd;
    volatile char *bytes = map_new_file(&fd);
    cr_assert_eq(ftruncate(fd, 1), 0);
    cr_expect_eq(bytes[4096], 0);
    struct irl_mapping *mapping = irl_mapping_create((void *)bytes, SIZE);
    cr_assert(mapping && irl_mapping_has_changed(mapping));
    irl_mapping_destroy(mapping);
}
