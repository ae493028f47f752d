/* Looks at /dev and /sys under the folder that LLCL_SYSROOT names, if it is set. */
#include "os/gpus.h"

#include "os/path.h"
#include "os/sensors.h"

#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#define AMD_ID "0x1002"

/* Makers of GPUs that compute, as opposed to a server's or a virtual machine's display. */
static const struct {
    const char *pci_id, *name, *remedy;
} makers[] = {
    {"0x10de", "NVIDIA",
     "install NVIDIA's driver with its OpenCL library (nvidia-opencl-icd or libnvidia-compute), or "
     "start the container with --gpus all"},
    {AMD_ID, "AMD", "install ROCm's OpenCL driver (rocm-opencl-icd or rocm-opencl-runtime)"},
    {"0x8086", "Intel", "install intel-opencl-icd"},
};

#define add_finding(findings, ...) g_ptr_array_add(findings, g_strdup_printf(__VA_ARGS__))

static char *system_path(const char *path)
{
    return g_strconcat(g_getenv("LLCL_SYSROOT") ? g_getenv("LLCL_SYSROOT") : "", path, NULL);
}

/* `name` may be NULL, for a whole path. */
static char *read_line(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    char *contents = NULL;
    return g_file_get_contents(path, &contents, NULL, NULL) ? g_strstrip(contents) : g_strdup("");
}

static void check_node(GPtrArray *findings, const char *path)
{
    struct stat status;
    if (access(path, R_OK | W_OK) == 0 || errno != EACCES || stat(path, &status) != 0)
        return;
    const struct group *group = getgrgid(status.st_gid);
    if (group && status.st_gid != 0 && (status.st_mode & 060) == 060)
        add_finding(
            findings,
            "you have no permission to use %s; join the group %s (sudo usermod -aG %s $USER) "
            "and log in again",
            path, group->gr_name, group->gr_name);
    else
        add_finding(findings,
                    "you have no permission to use %s; have it made writable for a group that you "
                    "are in, such as render or video",
                    path);
}

/* Returns whether there are any. */
static bool check_nodes(GPtrArray *findings, const char *folder, const char *pattern)
{
    g_autofree char *dir = system_path(folder);
    g_autoptr(GPtrArray) paths = os_folder_list(dir, pattern, NULL);
    for (unsigned i = 0; paths && i < paths->len; i++)
        check_node(findings, paths->pdata[i]);
    return paths && paths->len;
}

bool os_gpus_check_access(GPtrArray *findings)
{
    const unsigned before = findings->len;
    const bool computes = check_nodes(findings, "/dev", "kfd|nvidia[0-9]+");
    check_nodes(findings, "/dev/dri", "renderD[0-9]+");
    return computes || findings->len > before;
}

static void check_library(GPtrArray *findings, const char *source, const char *name)
{
    void *library = *name ? dlopen(name, RTLD_LAZY) : NULL;
    const char *reason = library || !*name ? "it is no OpenCL driver" : dlerror();
    if (!library || !dlsym(library, "clGetExtensionFunctionAddress"))
        add_finding(findings,
                    "%s names a driver that cannot be loaded (%s); reinstall that driver, or "
                    "remove the entry",
                    source, reason);
}

/* As ocl-icd reads it: a folder of .icd files, one such file, or a library. */
const char *os_gpus_check_drivers(GPtrArray *findings, const char *chosen)
{
    const char *vendors = chosen                           ? chosen
                          : g_getenv("OPENCL_VENDOR_PATH") ? g_getenv("OPENCL_VENDOR_PATH")
                                                           : "/etc/OpenCL/vendors";
    const bool is_file = g_str_has_suffix(vendors, ".icd");
    if (chosen && !is_file && !g_file_test(vendors, G_FILE_TEST_IS_DIR)) {
        check_library(findings, "OCL_ICD_VENDORS", vendors);
        return NULL;
    }
    g_autoptr(GPtrArray) paths = is_file ? NULL : os_folder_list(vendors, ".*\\.icd", NULL);
    for (unsigned i = 0; paths && i < paths->len; i++) {
        g_autofree char *library = read_line(paths->pdata[i], NULL);
        check_library(findings, paths->pdata[i], library);
    }
    return is_file || (paths && paths->len) ? NULL : vendors;
}

bool os_gpus_check_bus(GPtrArray *findings, bool (*is_listed)(const GPtrArray *, const char *pci),
                       const GPtrArray *devices)
{
    const unsigned before = findings->len;
    g_autofree char *bus = system_path("/sys/bus/pci/devices");
    g_autoptr(GPtrArray) dirs = os_folder_list(bus, "[0-9a-f:.]{12,}", NULL);
    for (size_t maker = 0; dirs && maker < G_N_ELEMENTS(makers); maker++) {
        for (unsigned i = 0; i < dirs->len; i++) {
            const char *dir = dirs->pdata[i];
            g_autofree char *address = g_path_get_basename(dir);
            g_autofree char *class = read_line(dir, "class");
            g_autofree char *vendor =
                g_str_has_prefix(class, "0x03") ? read_line(dir, "vendor") : NULL;
            if (g_strcmp0(vendor, makers[maker].pci_id) != 0 || is_listed(devices, address))
                continue;
            add_finding(findings, "OpenCL does not show the %s GPU at %s; %s", makers[maker].name,
                        address, makers[maker].remedy);
            break;
        }
    }
    return findings->len > before;
}

char *os_gpus_amd_address(const char *place)
{
    g_autofree char *bus = system_path("/sys/bus/pci/devices");
    g_autofree char *pattern = g_strconcat("[0-9a-f]+:", place, NULL), *found = NULL;
    g_autoptr(GPtrArray) dirs = os_folder_list(bus, pattern, NULL);
    for (unsigned i = 0; dirs && i < dirs->len; i++) {
        g_autofree char *vendor = read_line(dirs->pdata[i], "vendor");
        if (!g_str_equal(vendor, AMD_ID))
            continue;
        if (found)
            return NULL;
        found = g_path_get_basename(dirs->pdata[i]);
    }
    return found ? g_steal_pointer(&found) : g_strconcat("0000:", place, NULL);
}

static double read_number(const char *dir, const char *name)
{
    g_autofree char *line = read_line(dir, name);
    return g_ascii_strtod(line, NULL);
}

/* In hwmon's units: thousandths of a degree, microwatts and hertz. */
Sensors os_sensors_read(const char *pci)
{
    g_autofree char *bus = system_path("/sys/bus/pci/devices");
    g_autofree char *dir = g_build_filename(bus, pci, "hwmon", NULL);
    g_autoptr(GPtrArray) chips = os_folder_list(dir, "hwmon[0-9]+", NULL);
    if (!chips || chips->len == 0)
        return (Sensors){0};
    const char *chip = chips->pdata[0];
    const double average = read_number(chip, "power1_average");
    return (Sensors){read_number(chip, "temp1_input") / 1e3,
                     (average > 0 ? average : read_number(chip, "power1_input")) / 1e6,
                     read_number(chip, "freq1_input") / 1e6};
}
