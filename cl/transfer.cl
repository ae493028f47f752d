/* Converts between a register at rest and plain words in order, which is what the host sees. */

KERNEL void transfer(global int4 *words, global int4 *digits, global int *carries, uint to_register)
{
    const uint slot = get_global_id(0);
    if (slot >= ALL_RUNS)
        return;
    global int4 *run = words + slot % HEIGHT * TILES + slot / HEIGHT;
    if (to_register) {
        digits[slot] = *run;
        carries[slot] = 0;
    } else {
        *run = digits[slot] + (int4)(carries[slot], 0, 0, 0);
    }
}
