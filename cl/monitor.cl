/* How kernels tell the host that their work can be trusted. Mirrors src/engine/monitor.h.
 *
 * Besides round-off, they keep a ledger. A kernel adds to it a checksum of what it leaves in device
 * memory and takes off one of what it finds there, so whatever changes while at rest or in transit
 * leaves a balance that the host does not expect. */
#define LEDGER_SLOTS 1024

typedef struct {
    uint roundoff; /* The high word of the largest, as a double. */
    uint faults;
    uint launches;
    uint ledger[LEDGER_SLOTS]; /* Only the sum matters; slots keep work-items apart. */
    uint finished; /* Groups of the stream kernel. Polled, so kept away from the rest. */
    uint started;  /* Groups of the launch under way, where they take turns. */
} Status;

/* Several bits each, so that losing one does not lose the fault. */
enum { FAULT_OVERFLOW = 0xff, FAULT_STALL = 0xff00, FAULT_PRODUCT = 0xff0000 };

/* A work-item's share, kept in registers. */
typedef struct {
    global Status *status;
    uint known_roundoff, ledger;
    bool stalled;
} Monitor;

INLINE Monitor monitor_start(global Status *status)
{
    if (get_global_id(0) == 0)
        atomic_inc(&status->launches);
    return (Monitor){status, peek(&status->roundoff), 0, false};
}

INLINE void ledger_add(Monitor *monitor, uint checksum)
{
    monitor->ledger += checksum;
    settle(monitor->ledger);
}

#define ledger_take(monitor, checksum) ledger_add(monitor, -(checksum))

INLINE void monitor_peaks(Monitor *monitor, Peaks peaks, uint value_limit)
{
    peaks = (Peaks){double_word(peaks.roundoff), double_word(peaks.value)};
    if (peaks.roundoff > monitor->known_roundoff) {
        monitor->known_roundoff = peaks.roundoff;
        atomic_max(&monitor->status->roundoff, peaks.roundoff);
    }
    if (peaks.value >= value_limit)
        atomic_or(&monitor->status->faults, FAULT_OVERFLOW);
}

INLINE void monitor_finish(const Monitor *monitor)
{
    if (monitor->ledger)
        atomic_add(monitor->status->ledger + global_item_id() % LEDGER_SLOTS, monitor->ledger);
}
