/* Reading the residues in any program's results, log or checkpoint. */
#pragma once

#include "peers/peer_residues.h"

/* Lines that seem to hold a residue, but none that llcl can compare. */
typedef struct {
    unsigned count, first_line;
} Unread;

/* Adds the file's PeerResidues, which keep `path`. */
bool peer_file_read(PeerResidues *peers, const char *path, Unread *unread, GError **error);
