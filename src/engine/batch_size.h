/* The size of a batch of squarings, after which the device is free and its caller may stop. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A polite batch takes this long, and then leaves the device to others for a pause. */
#define POLITE_BATCH_US 8000
#define POLITE_PAUSE_US 2000

typedef struct {
    bool polite;
    uint32_t batch;
    double us_per_iteration; /* Of the last whole batch, with its pause; 0 at first. */
} BatchSize;

BatchSize batch_size_new(bool polite);

/* Call right after `count` squarings that began at `start_us`. */
void batch_size_note(BatchSize *size, uint32_t count, int64_t start_us);
