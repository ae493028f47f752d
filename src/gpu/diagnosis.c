#include "gpu/diagnosis.h"

#include "base/file.h"
#include "gpu/opencl.h"

#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makers of GPUs that compute, as opposed to a server's or a virtual machine's display. */
static const struct {
    const char *pci_id, *name, *remedy;
} makers[] = {
    {"0x10de", "NVIDIA",
     "install NVIDIA's driver with its OpenCL library (nvidia-opencl-icd or libnvidia-compute), or "
     "start the container with --gpus all"},
    {"0x1002", "AMD", "install ROCm's OpenCL driver (rocm-opencl-icd or rocm-opencl-runtime)"},
    {"0x8086", "Intel", "install intel-opencl-icd"},
};

#define add_finding(diagnosis, ...)                                                                \
    g_ptr_array_add((diagnosis)->findings, g_strdup_printf(__VA_ARGS__))

static char *system_path(const char *path)
{
    return g_strconcat(g_getenv("LLCL_SYSROOT") ? g_getenv("LLCL_SYSROOT") : "", path, NULL);
}

static char *read_line(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    char *contents = NULL;
    return g_file_get_contents(path, &contents, NULL, NULL) ? g_strstrip(contents) : g_strdup("");
}

static void check_node(Diagnosis *diagnosis, const char *path)
{
    struct stat status;
    if (access(path, R_OK | W_OK) == 0 || errno != EACCES || stat(path, &status) != 0)
        return;
    const struct group *group = getgrgid(status.st_gid);
    if (group && status.st_gid != 0 && (status.st_mode & 060) == 060)
        add_finding(
            diagnosis,
            "you have no permission to use %s; join the group %s (sudo usermod -aG %s $USER) "
            "and log in again",
            path, group->gr_name, group->gr_name);
    else
        add_finding(diagnosis,
                    "you have no permission to use %s; have it made writable for a group that you "
                    "are in, such as render or video",
                    path);
}

/* Returns whether there are any. */
static bool check_nodes(Diagnosis *diagnosis, const char *folder, const char *pattern)
{
    g_autofree char *dir = system_path(folder);
    g_autoptr(GPtrArray) names = file_list(dir, pattern, NULL);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
        check_node(diagnosis, path);
    }
    return names && names->len;
}

static void check_library(Diagnosis *diagnosis, const char *source, const char *name)
{
    void *library = *name ? dlopen(name, RTLD_LAZY) : NULL;
    const char *reason = library || !*name ? "it is no OpenCL driver" : dlerror();
    if (!library || !dlsym(library, "clGetExtensionFunctionAddress"))
        add_finding(diagnosis,
                    "%s names a driver that cannot be loaded (%s); reinstall that driver, or "
                    "remove the entry",
                    source, reason);
}

/* As ocl-icd reads it: a folder of .icd files, one such file, or a library. Returns whether it
 * names any driver. */
static bool check_registry(Diagnosis *diagnosis, const char *vendors)
{
    const bool is_file = g_str_has_suffix(vendors, ".icd");
    if (opencl_vendors_setting() && !is_file && !g_file_test(vendors, G_FILE_TEST_IS_DIR)) {
        check_library(diagnosis, "OCL_ICD_VENDORS", vendors);
        return true;
    }
    g_autoptr(GPtrArray) names = is_file ? NULL : file_list(vendors, ".*\\.icd", NULL);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(vendors, names->pdata[i], NULL);
        g_autofree char *library = read_line(vendors, names->pdata[i]);
        check_library(diagnosis, path, library);
    }
    return is_file || (names && names->len);
}

static bool is_listed(const GPtrArray *devices, const char *address)
{
    for (unsigned i = 0; i < devices->len; i++) {
        const GpuDevice *device = devices->pdata[i];
        /* One whose driver gives no address may be any. */
        if (!device->portable.is_cpu && (!device->pci || g_str_equal(device->pci, address)))
            return true;
    }
    return false;
}

static void check_bus(Diagnosis *diagnosis, const GPtrArray *devices)
{
    g_autofree char *bus = system_path("/sys/bus/pci/devices");
    g_autoptr(GPtrArray) addresses = file_list(bus, "[0-9a-f:.]{12,}", NULL);
    for (size_t maker = 0; addresses && maker < G_N_ELEMENTS(makers); maker++) {
        for (unsigned i = 0; i < addresses->len; i++) {
            const char *address = addresses->pdata[i];
            g_autofree char *dir = g_build_filename(bus, address, NULL);
            g_autofree char *class = read_line(dir, "class");
            g_autofree char *vendor =
                g_str_has_prefix(class, "0x03") ? read_line(dir, "vendor") : NULL;
            if (g_strcmp0(vendor, makers[maker].pci_id) != 0 || is_listed(devices, address))
                continue;
            diagnosis->has_gpu = true;
            add_finding(diagnosis, "OpenCL does not show the %s GPU at %s; %s", makers[maker].name,
                        address, makers[maker].remedy);
            break;
        }
    }
}

static void check_platforms(Diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) platforms = opencl_list_platforms();
    for (unsigned i = 0; i < platforms->len; i++) {
        g_autofree char *name = opencl_platform_name(platforms->pdata[i]);
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms->pdata[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count) || count == 0)
            add_finding(diagnosis,
                        "the driver \"%s\" shows no device; if it should, check that its kernel "
                        "module is loaded",
                        name);
    }
}

Diagnosis gpu_diagnose(const GPtrArray *devices)
{
    Diagnosis diagnosis = {g_ptr_array_new_with_free_func(g_free), false};
    diagnosis.has_gpu = check_nodes(&diagnosis, "/dev", "kfd|nvidia[0-9]+");
    check_nodes(&diagnosis, "/dev/dri", "renderD[0-9]+");
    diagnosis.has_gpu |= diagnosis.findings->len > 0;

    const char *vendors = opencl_vendors_setting()         ? opencl_vendors_setting()
                          : g_getenv("OPENCL_VENDOR_PATH") ? g_getenv("OPENCL_VENDOR_PATH")
                                                           : "/etc/OpenCL/vendors";
    const bool has_driver = check_registry(&diagnosis, vendors);
    check_bus(&diagnosis, devices);
    check_platforms(&diagnosis);
    if (!has_driver && devices->len == 0)
        add_finding(&diagnosis,
                    "no OpenCL driver is registered in %s; install the GPU maker's, or "
                    "pocl-opencl-icd for the CPU",
                    vendors);
    if (diagnosis.has_gpu && diagnosis.findings->len == 0 && !gpu_find_kind(devices, false))
        add_finding(&diagnosis, "%s",
                    "OpenCL does not show this machine's GPU; install its maker's OpenCL driver");
    return diagnosis;
}

void diagnosis_clear(Diagnosis *diagnosis)
{
    g_ptr_array_unref(diagnosis->findings);
}
