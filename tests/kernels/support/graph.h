/* tests/kernels/support/graph.h: operations added to a program by hand, and random graphs. */
#pragma once

#include "kernels/program.h"

/* Each returns the value that it adds. New parameters follow the program's. */
int pt_graph_add(pt_program *program, pt_op_kind kind, uint32_t tokens, uint32_t width, pt_op op);
int pt_graph_concat(pt_program *program, int x, int y);
int pt_graph_dense(pt_program *program, int x, uint32_t width, pt_act activation);

/* Adds a random graph that reads each of up to four values, some of them many times, and returns
 * its last value: a PT_OP_LADDER that depends on all the others. It has a slice at a multiple of
 * four floats of the first value, and one at an odd place in a value with parameters. */
int pt_graph_branch(pt_program *program, const int *values, int count, uint64_t *random);
