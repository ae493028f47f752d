/* PrimeNet's JSON results, from any program, and the objects of llcl's --json. */
#pragma once

#include "peers/peer_residues.h"

/* Returns false unless it has a residue or a verdict of LL or of PRP with base 3. Sets *is_unsure
 * for a PRP residue of no stated type, which is taken for `assumed_type`, or with factors for
 * type 5. */
bool json_line_read(PeerResidue *peer, const char *line, unsigned assumed_type, bool *is_unsure);
