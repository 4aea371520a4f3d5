// The parts that the CUDA back end is made of.
#pragma once

#include "cuda/device.cuh"

namespace warpwalk::cuda {

std::unique_ptr<Table> make_table(const SharedDevice& device, uint32_t rows, uint32_t dimensions,
                                  TableStart start);
std::unique_ptr<WalkEngine> make_walk_engine(const SharedDevice& device, const WalkPlan& plan);
std::unique_ptr<SkipGramEngine> make_skipgram(const SharedDevice& device, const SkipGramPlan& plan,
                                              Concurrency concurrency, DeviceRoom room);

std::unique_ptr<TripleEngine> make_triple_engine(const SharedDevice& device, const TriplePlan& plan,
                                                 Concurrency concurrency);
std::unique_ptr<ProductEngine> make_product(const SharedDevice& device, const SparseMatrix& matrix,
                                            uint32_t dimensions, uint64_t room);
std::unique_ptr<SearchEngine> make_search(const SharedDevice& device, const Candidates& candidates);

/// Writes walks [first, first + count), each padded with kNoNode, to device memory. With an extreme
/// p or q that can take minutes, so it waits for second-order walks, and can be interrupted.
void generate_walks_async(Device& device, const WalkPlan& plan, uint64_t first, uint32_t count,
                          uint32_t* walks, const Stream& stream);

/// Lays padded walks end to end as tokens, and returns how many there are.
uint32_t collect_tokens(const uint32_t* walks, uint32_t count, uint32_t length, Token* tokens,
                        const Stream& stream, Workspace& workspace);

}  // namespace warpwalk::cuda
