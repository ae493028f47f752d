#include "peers/line_forms.h"

#define P "(?<p>\\d+)"
#define K "(?<k>\\d+)"
#define RES64 "(?<res64>[0-9a-f]{16})\\b"
#define SHIFT "(?<shift>\\d+)"
#define FACTORS "(?<factors>(?:/\\w+)*)"

#define BRACKETED "M\\( *" P " *\\)"
#define P_OR_C "(?:(?<prime>P)\\b|C, *0x" RES64 ")"
#define OFFSET "(?:, *offset *= *" SHIFT ")?"

/* A time and perhaps a device's name come before the exponent. */
#define OWL "(?:^| )" P " +"
#define OWL_SHARE K "(?:/\\d+)? +\\[? *[\\d.]+%"

/* Prime95's version and port, a security code, the shift unless it is 0, and the error code. */
#define P95_NUMBER "\\bM" P FACTORS
#define P95_TAIL " +W[a-z]\\d+: *[0-9a-f]+(?:," SHIFT ",)?"
#define P95_INTERIM(word) P95_NUMBER " interim " word " residue " RES64 " at iteration " K

#define MLUCAS_SHIFT "(?:.*shift count = " SHIFT ")?"

const LineForm line_forms[] = {
    {BY_LLCL, SAYS_LL, 0, "M" P " Iteration " K " / \\d+, 0x" RES64},
    {BY_LLCL, SAYS_PRP, 0, "M" P FACTORS " PRP Iteration " K " / \\d+, 0x" RES64},
    {BY_LLCL, SAYS_PRP, FORM_RESULT,
     BRACKETED FACTORS " ?" P_OR_C OFFSET ".*, PRP-3, type (?<type>\\d)"},
    /* Release 0.1.0 ends so whatever the type, and names the factors only in a line before. */
    {BY_LLCL, SAYS_PRP, FORM_HEADING,
     "\\bM" P "(?=/)" FACTORS " is (?:not prime\\.|a probable prime! \\*+)$"},
    {BY_LLCL, SAYS_PRP, FORM_RESULT | FORM_UNSURE, BRACKETED P_OR_C OFFSET ".*, PRP-3"},

    /* The table, the classic line, that of 2.04 and clLucas, and the result. */
    {BY_CUDALUCAS, SAYS_LL, 0, "\\| *M" P " +" K " +0x" RES64},
    {BY_CUDALUCAS, SAYS_LL, 0, "Iteration " K " ?/ ?" P ", 0x" RES64},
    {BY_CUDALUCAS, SAYS_LL, 0, "Iteration " K " " BRACKETED "C, *0x" RES64},
    {BY_CUDALUCAS, SAYS_LL, FORM_RESULT, BRACKETED P_OR_C OFFSET "(?!.*PRP)"},
    /* Betas of 2.05; CUDAPm1 has the first of these too. */
    {BY_CUDALUCAS, SAYS_LL, FORM_UNSURE, "Iteration " K " M" P ", 0x" RES64},
    {BY_CUDALUCAS, SAYS_LL, FORM_RESULT | FORM_UNSURE, "^M" P ", 0x" RES64 OFFSET},

    /* GpuOwl from version 5 on, and PRPLL. After EE, the program itself has dropped the residue. */
    {BY_GPUOWL, SAYS_NOTHING, FORM_HEADING, OWL "FFT\\b"},
    {BY_GPUOWL, SAYS_NOTHING, FORM_HEADING, OWL "EE +\\d* *(?:loaded|on-load):"},
    {BY_GPUOWL, SAYS_PRP, FORM_HEADING, OWL "EE +\\d"},
    {BY_GPUOWL, SAYS_OTHER, 0, OWL "P-?1 +" OWL_SHARE ".* " RES64},
    {BY_GPUOWL, SAYS_PRP, FORM_RELOAD, OWL "OK +" K " (?:loaded|on-load): blockSize \\d+, " RES64},
    {BY_GPUOWL, SAYS_LL, FORM_RELOAD, OWL "LL +" K " loaded: " RES64},
    {BY_GPUOWL, SAYS_LL, FORM_RELOAD, OWL "LL loaded @ " K " : " RES64},
    {BY_GPUOWL, SAYS_LL, 0, OWL "LL +" OWL_SHARE ".*? " RES64},
    /* Version 5 could start from another base than 3. */
    {BY_GPUOWL, SAYS_PRP, FORM_UNSURE, OWL "(?:OK +)?" OWL_SHARE ".*(?:MULs|ms/it).* " RES64},
    {BY_GPUOWL, SAYS_PRP, 0, OWL "(?:OK +)?" OWL_SHARE ".*? " RES64},
    {BY_GPUOWL, SAYS_PRP, 0, OWL "OK +" K " " RES64},
    {BY_GPUOWL, SAYS_LL, 0, OWL K " " RES64 " +[\\d.]+ ETA"},
    {BY_GPUOWL, SAYS_NOTHING, 0, OWL K " " RES64 "(?: +\\d|$)"},
    {BY_GPUOWL, SAYS_PRP, FORM_RESULT,
     "\\b(?:(?<prime>PP)|CC) +" K " / " P ", " RES64 "(?: \\(base 0{15}3\\))?$"},
    {BY_GPUOWL, SAYS_LL, FORM_RESULT, "(?:^| )" P " is not prime: " RES64},

    {BY_PRIME95, SAYS_LL, FORM_HEADING, "ing primality test of M" P " using"},
    {BY_PRIME95, SAYS_OTHER, FORM_HEADING, "\\d-PRP test of " P95_NUMBER " using"},
    {BY_PRIME95, SAYS_PRP, FORM_HEADING, " PRP test of " P95_NUMBER " using"},
    {BY_PRIME95, SAYS_LL, 0, P95_INTERIM("LL")},
    {BY_PRIME95, SAYS_PRP, 0, P95_INTERIM("PRP")},
    {BY_PRIME95, SAYS_NOTHING, 0, P95_INTERIM("W[a-z]\\d+")},
    {BY_PRIME95, SAYS_OTHER, FORM_RESULT,
     P95_NUMBER " is (?:not prime\\. +Base-|a probable prime \\()\\d"},
    {BY_PRIME95, SAYS_LL, FORM_RESULT,
     "\\bM" P " is (?:(?<prime>prime)!|not prime\\. +(?-i:Res64): " RES64 "\\.)" P95_TAIL},
    {BY_PRIME95, SAYS_PRP, FORM_RESULT,
     P95_NUMBER " is (?:a (?<prime>probable) prime!|not prime\\. +(?:Type-(?<type>\\d) )?"
                "(?-i:RES64): " RES64 "\\.)" P95_TAIL},

    /* A run starts with two lines, and for PRP with a third. */
    {BY_MLUCAS, SAYS_NOTHING, FORM_HEADING, "^M" P ": using FFT length"},
    {BY_MLUCAS, SAYS_LL, FORM_HEADING, "^This gives an average"},
    {BY_MLUCAS, SAYS_PRP, FORM_HEADING, "in form of a 3-PRP test"},
    {BY_MLUCAS, SAYS_OTHER, FORM_HEADING, "in form of a \\d+-PRP test"},
    {BY_MLUCAS, SAYS_OTHER, 0, "\\bM" P " S(?:1 bit|2 at q) = "},
    {BY_MLUCAS, SAYS_NOTHING, 0, "\\bM" P " Iter# = " K " .*Res64: " RES64 MLUCAS_SHIFT},
    {BY_MLUCAS, SAYS_NOTHING, FORM_RELOAD,
     "Restarting M" P " at iteration = " K "\\. Res64: " RES64 MLUCAS_SHIFT},
    {BY_MLUCAS, SAYS_NOTHING, FORM_RESULT,
     "\\bM" P " is (?:a known MERSENNE (?<prime>PRIME)|not prime\\. Res64: " RES64
     "\\. Program)" MLUCAS_SHIFT},
    /* Its self-test, in two lines. */
    {BY_MLUCAS, SAYS_NOTHING, FORM_HEADING, "^" K " iterations of M" P " with FFT length"},
    {BY_MLUCAS, SAYS_PRP, 0, "^PRP-3 Res64: " RES64 "\\. AvgMaxErr"},
    {BY_MLUCAS, SAYS_LL, 0, "^Res64: " RES64 "\\. AvgMaxErr"},
};

const size_t n_line_forms = G_N_ELEMENTS(line_forms);

/* The last digits may be masked, as on PrimeNet's pages. */
const char residue_like_pattern[] =
    "\\b(?:0x|res64\\W+|residue )[0-9a-f]{8,20}[_x]*\\b|"
    "\\b(?=\\d*[a-f])[0-9a-f]{14,18}[_x]*\\b|^M\\( |"
    "^(?!.*\"type\").*\"worktype\": *\"(?:LL|PRP)|/known_factors is";

const char hash_pattern[] = "^[^{]*(?:\\bhash\\d* |\\bproof\\b|unique id)";
