// The list of what is compiled for the device. The bindings stay out of it, since it is compiled once for each GPU family.
#include "cuda/grid.h"
#include "cuda/kernels/cache.h"
#include "cuda/kernels/convolve.h"
#include "cuda/kernels/exclusion.h"
#include "cuda/kernels/numbering.h"
#include "cuda/kernels/reverse.h"
#include "cuda/kernels/rows.h"
#include "cuda/kernels/runs.h"
#include "cuda/kernels/sampling.h"
#include "cuda/kernels/sums.h"
#include "cuda/kernels/top_k.h"
#include "cuda/kernels/updates.h"
#include "shared/kernels/arithmetic.h"
#include "shared/kernels/attention.h"
#include "shared/kernels/contrast.h"
#include "shared/kernels/edge_attention.h"
#include "shared/kernels/largest.h"
#include "shared/kernels/normalize.h"
#include "shared/kernels/optimize_rows.h"
#include "shared/kernels/segments.h"
#include "shared/kernels/standardize.h"
#include "shared/kernels/summary.h"
#include "shared/kernels/weigh.h"

KERNEL(Gather<1>);
KERNEL(Gather<4>);
KERNEL(Activate<1>);
KERNEL(Activate<4>);
KERNEL(MaskGradient<1>);
KERNEL(MaskGradient<4>);
KERNEL(MaskAndSum<1>);
KERNEL(MaskAndSum<4>);
KERNEL(PutRows);
KERNEL(Transpose);
KERNEL(PackPieces);
KERNEL(Optimize);
KERNEL(AddScaled);
KERNEL(SumRuns);
KERNEL(AddSquares);
KERNEL(FoldSums);
KERNEL(Loss);
KERNEL(ListEdges);
KERNEL(ReversedOffsets);
KERNEL(ReversedEdges);
KERNEL(CountNeighbors);
KERNEL(PickNeighbors);
KERNEL(ReadNeighbors);
KERNEL(SolveScales);
KERNEL(Sift);
KERNEL(NormalizeWeights);
KERNEL(MarkKept);
KERNEL(MoveKept);
KERNEL(FindFirsts);
KERNEL(MarkFirsts);
KERNEL(Renumber);
KERNEL(ForgetFirsts);
KERNEL(FindSlots);
KERNEL(MarkIdle);
KERNEL(Evict);
KERNEL(Admit);
KERNEL(ReadThrough);
KERNEL(DropEntries);
KERNEL(Pointwise<false>);
KERNEL(Pointwise<true>);
KERNEL(PointwiseGradient<false>);
KERNEL(PointwiseGradient<true>);
KERNEL(Unary<LeakyRelu>);
KERNEL(Unary<Sigmoid>);
KERNEL(Unary<Tanh>);
KERNEL(Unary<Exp>);
KERNEL(Unary<Log1p>);
KERNEL(Unary<Gelu>);
KERNEL(Unary<Rsqrt>);
KERNEL(Binary<false>);
KERNEL(Binary<true>);
KERNEL(GroupSums);
KERNEL(CountUp);
KERNEL(SumSegments);
KERNEL(SpreadSegments);
KERNEL(SegmentSoftmax);
KERNEL(SegmentSoftmaxGradient);
KERNEL(DropEdges);
KERNEL(RowMoments);
KERNEL(ChunkMoments);
KERNEL(FoldMoments);
KERNEL(Standardize<false>);
KERNEL(Standardize<true>);
KERNEL(ChunkGradients<false>);
KERNEL(ChunkGradients<true>);
KERNEL(FoldGradients);
KERNEL(BatchNormGradient);
KERNEL(LayerNormGradient);
KERNEL(CopyColumns);
KERNEL(WeighEdges);
KERNEL(Attend);
KERNEL(AttendToDestinations);
KERNEL(AttendToSources);
KERNEL(Summarize);
KERNEL(SummaryToDestinations);
KERNEL(SummaryToSources);
KERNEL(PackRadialWeights);
KERNEL(UnpackRadialWeights);
KERNEL(SpreadUnits);
KERNEL(CollectUnits);
KERNEL(ApplyKernels<1>);
KERNEL(ApplyKernels<4>);
KERNEL(ApplyKernelsBack<1>);
KERNEL(ApplyKernelsBack<4>);
KERNEL(KernelGradients<1>);
KERNEL(KernelGradients<4>);
KERNEL(SumSent);
KERNEL(MapRuns);
KERNEL(RunGradients);
KERNEL(EachRun<Normalize<0>>);
KERNEL(EachRun<Normalize<32>>);
KERNEL(EachRun<NormalizeGradient<0>>);
KERNEL(EachRun<NormalizeGradient<32>>);
KERNEL(AttendToEdges);
KERNEL(AttendToEdgesGradient);
KERNEL(Largest);
KERNEL(UnitRows);
KERNEL(PairDots);
KERNEL(PairDotsGradient);
KERNEL(TurnQueries);
KERNEL(ScoreItems<1>);
KERNEL(ScoreItems<4>);
KERNEL(RankParts);
KERNEL(MergeLeaders);
KERNEL(OptimizeRows<false>);
KERNEL(OptimizeRows<true>);
KERNEL(LogSums);
