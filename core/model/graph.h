/* core/model/graph.h: which layer reads which, and the operations that a head needs. */
#pragma once

#include "core/model/architecture.h"

/* Resolves the "from" of layer i, which may name earlier layers and the parts of the input. */
pt_code pt_graph_connect(pt_architecture *a, size_t i, const json_t *from, pt_error *err);
/* Marks the layers that each head depends on, once a->heads is set. */
void pt_graph_mark(pt_architecture *a);
/* Lowers the layers that the graph asks for, and stops at the builder's first failure. While the
 * builder records, it also notes each layer's shape and first parameter. */
pt_model_values pt_graph_lower(const pt_architecture *a, pt_builder *b, pt_model_graph *graph);
/* As pt_model_input_norm, but returns the layer, or PT_NONE, and the first input that it reads. */
int pt_graph_norm_of(const pt_architecture *a, pt_head head, size_t input, size_t *first);
