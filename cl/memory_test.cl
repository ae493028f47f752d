/* Fills memory with a pattern that depends on the address and a seed, or counts where it differs.
 */

ulong pattern(ulong index, ulong seed)
{
    const ulong mixed = (index + seed) * 0x9e3779b97f4a7c15UL;
    return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9UL;
}

/* `invert` is all zeros or all ones, so that two passes try both values of every bit. */
kernel void memory_test(global ulong *memory, ulong seed, ulong invert, global uint *errors)
{
    const size_t index = get_global_id(0);
    if (!errors)
        memory[index] = pattern(index, seed) ^ invert;
    else if (memory[index] != (pattern(index, seed) ^ invert))
        atomic_inc(errors);
}
