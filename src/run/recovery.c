#include "run/recovery.h"

#include "engine/lengths.h"

#include <string.h>

/* Tries at a device whose calls fail, after it has worked. They are 0, 1, 2 and 4 seconds apart. */
#define DEVICE_TRIES 4

/* Errors in a row that the test puts up with when no other plan is left. */
#define LEAST_TRIES 3

/* The first temporary change is dropped at once, the second after this, and each later one after
 * twice as long as the one before. */
#define RETURN_WAIT_US (10 * G_TIME_SPAN_MINUTE)

/* A length that was given, and is so much longer than needed, was likely meant for doubles. */
#define NEEDLESS_LENGTH 1.3

typedef enum { CHANGE_LONGER, CHANGE_PORTABLE, CHANGE_FP64, CHANGE_CLFFT, N_CHANGES } Change;

static bool is_unsafe(const Plan *plan)
{
    return plan->engine->is_on_device && plan->p > length_max_exponent(plan, plan->length);
}

static bool has_changes(const PlanChanges *changes)
{
    return changes->min_length || changes->portable || changes->fp64 || changes->clfft;
}

static void explain_length(const Recovery *recovery)
{
    const Plan *plan = &recovery->plan;
    const uint32_t asked = recovery->hardware->length;
    g_autofree char *asked_text = length_format(asked), *used_text = length_format(plan->length);
    if (!plan->engine->is_on_device) {
        if (asked)
            notify(recovery->notice, "the gmp engine has no transform, so --fft is ignored");
        return;
    }
    if (has_changes(&recovery->lasting))
        notify(recovery->notice, "keeping the plan that earlier errors on this device led to");
    else if (asked && asked != plan->length)
        notify(recovery->notice, "the %s engine has no length %s for M%u; using %s",
               plan->engine->name, asked_text, plan->p, used_text);
    const uint32_t enough = length_shortest_safe(plan);
    g_autofree char *enough_text = length_format(enough);
    if (asked && plan->numbers.single && asked >= NEEDLESS_LENGTH * enough)
        notify(recovery->notice,
               "without doubles %s words are enough for M%u; leave out --fft and the setting fft "
               "for more speed",
               enough_text, plan->p);
    if (is_unsafe(plan))
        notify(recovery->notice,
               "length %s is too short to be safe for M%u; llcl moves up if round-off gets high",
               used_text, plan->p);
}

/* Lasting changes are for one device and number type, whose lengths mean nothing to the other. */
static void set_numbers(Recovery *recovery, NumberType numbers)
{
    const GpuDevice *device = recovery->hardware->device;
    recovery->numbers = numbers;
    if (!device)
        return;
    g_autofree char *name = g_utf8_make_valid(device->name, MIN((gssize)strlen(device->name), 100));
    g_snprintf(recovery->lasting.device, sizeof recovery->lasting.device, "%s%s", name,
               numbers.single ? " without doubles" : "");
}

bool recovery_init(Recovery *recovery, const Hardware *hardware, NoticeFunction notice,
                   const Checkpoint *from, unsigned n_registers, GError **error)
{
    *recovery = (Recovery){
        .hardware = hardware, .notice = notice, .n_registers = n_registers, .errors = from->errors};
    set_numbers(recovery, planning_numbers(from->p, hardware));
    if (g_str_equal(recovery->lasting.device, from->plan_changes.device))
        recovery->lasting = from->plan_changes;
    /* Release 0.1.0 also stored what passing errors had led to. */
    if (from->errors.jacobi < 2)
        recovery->lasting.portable = recovery->lasting.clfft = false;
    recovery->proven = recovery->lasting;
    if (!planning_make(&recovery->plan, from->p, hardware, recovery->numbers, recovery->lasting,
                       n_registers, error))
        return false;
    explain_length(recovery);
    return true;
}

/* Takes the plan that the lasting and temporary changes now call for, if there is one. */
static bool change_plan(Recovery *recovery)
{
    PlanChanges changes = recovery->lasting;
    changes.min_length = MAX(changes.min_length, recovery->temporary.min_length);
    changes.portable |= recovery->temporary.portable;
    changes.fp64 |= recovery->temporary.fp64;
    changes.clfft |= recovery->temporary.clfft;
    Plan changed;
    if (!planning_make(&changed, recovery->plan.p, recovery->hardware, recovery->numbers, changes,
                       recovery->n_registers, NULL))
        return false;
    recovery->plan = changed;
    recovery->plan_has_run = false;
    recovery->roundoff = 0;
    recovery->changes++;
    return true;
}

bool recovery_is_untroubled(const Recovery *recovery)
{
    return !has_changes(&recovery->lasting) && !has_changes(&recovery->temporary) &&
           !recovery->streak.errors && !recovery->jacobi_streak.errors;
}

void recovery_take_numbers(Recovery *recovery, NumberType numbers)
{
    const NumberType before = recovery->numbers;
    set_numbers(recovery, numbers);
    if (!change_plan(recovery))
        set_numbers(recovery, before);
    recovery->proven = recovery->lasting;
}

/* Makes the change in *target, if it is new to the streak and gives another plan. */
static bool try_change(Recovery *recovery, Streak *streak, Change change, PlanChanges *target)
{
    const Plan *plan = &recovery->plan;
    const PlanChanges before = *target;
    if (streak->tried & 1U << change || !plan->engine->is_on_device)
        return false;
    if (change == CHANGE_LONGER)
        target->min_length = plan->length + 1;
    else if (change == CHANGE_PORTABLE && !plan_is_portable(plan))
        target->portable = true;
    else if (change == CHANGE_FP64 && plan->numbers.single)
        target->fp64 = true;
    else if (change == CHANGE_CLFFT && plan->engine->shapes && !recovery->hardware->engine)
        target->clfft = true;
    else
        return false;
    if (!change_plan(recovery)) {
        *target = before;
        return false;
    }
    streak->tried |= 1U << change;
    return true;
}

/* A failing call on a plan that has worked means a lost device, which no other plan would cure. */
static bool handle_failed_call(Recovery *recovery, Streak *streak)
{
    if (streak->errors == 1)
        return true;
    if (!recovery->plan_has_run)
        return try_change(recovery, streak, CHANGE_PORTABLE, &recovery->temporary) ||
               try_change(recovery, streak, CHANGE_FP64, &recovery->temporary) ||
               try_change(recovery, streak, CHANGE_CLFFT, &recovery->temporary);
    if (streak->errors > DEVICE_TRIES)
        return false;
    g_usleep((gulong)G_USEC_PER_SEC << (streak->errors - 2));
    return true;
}

/* Round-off that only creeps over the limit need not repeat, since a restart holds the same residue
 * in other digits. Damage, by contrast, nearly always takes it to a half. */
static bool is_length_at_fault(const Recovery *recovery, double roundoff)
{
    return is_unsafe(&recovery->plan) || (roundoff < 0.49 && recovery->roundoff > 0.25);
}

static bool choose_next_try(Recovery *recovery, Streak *streak, const GError *failure,
                            double roundoff)
{
    if (error_is(failure, LLCL_ERROR_MEMORY) && !recovery->plan_has_run)
        return streak->errors == 1;
    if (error_is(failure, LLCL_ERROR_MEMORY) || error_is(failure, LLCL_ERROR_DEVICE))
        return handle_failed_call(recovery, streak);
    const bool is_roundoff = error_is(failure, LLCL_ERROR_ROUNDOFF);
    if (is_roundoff && is_length_at_fault(recovery, roundoff) &&
        try_change(recovery, streak, CHANGE_LONGER, &recovery->lasting))
        return true;
    /* The Jacobi check would miss half of what a bad plan did on its return. */
    PlanChanges *target =
        error_is(failure, LLCL_ERROR_JACOBI) ? &recovery->lasting : &recovery->temporary;
    return streak->errors == 1 ||
           (is_roundoff && try_change(recovery, streak, CHANGE_LONGER, target)) ||
           try_change(recovery, streak, CHANGE_PORTABLE, target) ||
           try_change(recovery, streak, CHANGE_LONGER, target) ||
           try_change(recovery, streak, CHANGE_FP64, target) ||
           try_change(recovery, streak, CHANGE_CLFFT, target) || streak->errors <= LEAST_TRIES;
}

static uint32_t *counter_for(ErrorCounts *errors, const GError *failure)
{
    if (error_is(failure, LLCL_ERROR_ROUNDOFF))
        return &errors->roundoff;
    if (error_is(failure, LLCL_ERROR_JACOBI))
        return &errors->jacobi;
    if (error_is(failure, LLCL_ERROR_GERBICZ))
        return &errors->gerbicz;
    return error_is(failure, LLCL_ERROR_STUCK) ? &errors->stuck : &errors->device;
}

static Streak *streak_for(Recovery *recovery, const GError *failure)
{
    return error_is(failure, LLCL_ERROR_JACOBI) ? &recovery->jacobi_streak : &recovery->streak;
}

void recovery_count(Recovery *recovery, const GError *failure)
{
    ++*counter_for(&recovery->errors, failure);
    streak_for(recovery, failure)->counted++;
}

bool recovery_handle(Recovery *recovery, const GError *failure, uint32_t iteration, double roundoff)
{
    Streak *streak = streak_for(recovery, failure);
    streak->errors++;
    streak->failed_at = MAX(streak->failed_at, iteration);
    if (choose_next_try(recovery, streak, failure, roundoff))
        return true;
    /* A return must never end a test that a temporary change kept going. */
    if (!recovery->is_returning || !has_changes(&recovery->dropped))
        return false;
    recovery->temporary = recovery->dropped;
    recovery->dropped = (PlanChanges){0};
    *streak = (Streak){1, streak->counted, 1U << N_CHANGES, streak->failed_at};
    return change_plan(recovery);
}

static void tell_of_hardware_error(const Recovery *recovery)
{
    notify(recovery->notice,
           "the error did not repeat, which points to the hardware or its driver (%u such "
           "errors in this test); `llcl selftest --minutes 10` checks the device",
           errors_unexplained(recovery->errors));
}

static bool end_streak(Recovery *recovery, Streak *streak, uint32_t iteration)
{
    if (!streak->errors || iteration < streak->failed_at)
        return false;
    if (streak->tried) {
        recovery->errors.repeated += streak->counted;
        recovery->cured = streak->counted;
        recovery->return_us = g_get_monotonic_time() + recovery->return_wait_us;
        recovery->proven = recovery->lasting;
    } else if (streak->counted) {
        tell_of_hardware_error(recovery);
    }
    *streak = (Streak){0};
    return true;
}

bool recovery_note_progress(Recovery *recovery, uint32_t iteration, uint32_t verified)
{
    /* The faster plan works, so it was not the change that cured those errors. */
    const bool were_passing = recovery->is_returning && !recovery->streak.tried && recovery->cured;
    recovery->is_returning = false;
    if (were_passing) {
        recovery->errors.repeated -= recovery->cured;
        recovery->cured = 0;
        tell_of_hardware_error(recovery);
    }
    const bool has_ended = end_streak(recovery, &recovery->streak, iteration);
    return end_streak(recovery, &recovery->jacobi_streak, verified) || has_ended || were_passing;
}

bool recovery_return(Recovery *recovery)
{
    if (!has_changes(&recovery->temporary) || recovery->streak.errors ||
        g_get_monotonic_time() < recovery->return_us)
        return false;
    recovery->dropped = recovery->temporary;
    recovery->temporary = (PlanChanges){0};
    recovery->return_wait_us = MAX(2 * recovery->return_wait_us, RETURN_WAIT_US);
    recovery->is_returning = change_plan(recovery);
    return recovery->is_returning;
}
