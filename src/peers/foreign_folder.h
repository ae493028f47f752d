/* The work folder of CUDALucas, PRPLL, Prime95 or Mlucas. Nothing here changes it. */
#pragma once

#include "jobs/task.h"

/* The paths that are named like one of those programs' saves: for exponent p, or any if p is 0. */
GPtrArray *foreign_folder_saves(const char *dir, uint32_t p, GError **error);

/* The lines of its work files, each as TextLine has it. */
GPtrArray *foreign_folder_work_lines(const char *dir, GError **error);

/* Whether its results files have one for that test. */
bool foreign_folder_has_result(const char *dir, uint32_t p, const JobKind *kind);

/* Reads the residue that PRPLL keeps for a proof, beside the save at `save_path`. */
bool foreign_folder_read_point(const char *save_path, uint32_t p, uint32_t iteration,
                               mpz_ptr residue, GError **error);
