#include "peers/progress_file.h"

#include "base/file.h"
#include "store/folder.h"

#include <inttypes.h>

/* AutoPrimeNet divides the time by the iteration, so the time is that of the present speed. */
void progress_file_write(const char *dir, const Progress *report)
{
    const uint32_t p = report->p, k = report->iteration;
    if (!report->task->kind->prime_name || k == 0)
        return;
    /* Under Gerbicz's check the line also has a block and a residue. */
    g_autofree char *check =
        report->task->kind->passes_jacobi
            ? g_strdup("")
            : g_strdup_printf(" block=1000 res64=%016" PRIx64 " err=0", report->residue.res64);
    g_autofree char *line =
        g_strdup_printf("OWL %s 13 N=1*2^%u-1 k=%u%s time=%.6f\n", report->task->kind->name, p, k,
                        check, k * report->us_per_iteration / G_USEC_PER_SEC);
    g_autofree char *folder = folder_name(dir, p);
    g_autofree char *path =
        g_strdup_printf("%s/%u-%09u.%s", folder, p, k, report->task->kind->prefix);
    g_autofree char *others = g_strdup_printf("%u-(?!%09u\\.)[0-9]+\\.(ll|prp).*", p, k);
    if (g_file_set_contents_full(path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL))
        file_remove_matching(folder, others);
}

void progress_file_remove(const char *dir, uint32_t p)
{
    g_autofree char *folder = folder_name(dir, p);
    file_remove_matching(folder, "[0-9]+-[0-9]+\\.(ll|prp)");
}
