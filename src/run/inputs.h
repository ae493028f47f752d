/* Which test a folder's checkpoints are for. A saved state belongs to its inputs: start value,
 * known factors, residue type and assignment. A job with other inputs sets it aside, and a job with
 * the same ones brings it back. An input that the state does not name, the job may fill in. */
#pragma once

#include "run/request.h"
#include "store/folder.h"

/* Leaves the folder with no checkpoints but this job's. `start` is the job's state at iteration 0,
 * or NULL if that cannot be had. */
bool inputs_prepare_folder(Folder *folder, const Request *request, const Storage *storage,
                           const Checkpoint *start, NoticeFunction notice, GError **error);

/* Sets the folder's test aside for good. Its result and proof are delivered first, if they are due.
 */
bool inputs_vacate_folder(Folder *folder, const Request *request, const Storage *storage,
                          GError **error);

/* An imported cofactor test, whose save does not name its factors. */
bool inputs_lack_factors(const Task *task);
