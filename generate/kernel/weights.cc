#include "generate/kernel/weights.h"

#include "absl/types/span.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

using ProfileValues = std::array<int, kEnumCount<WeightProfile>>;
template <class Rule>
struct RuleRow {
  Rule rule;
  ProfileValues weights;
};

// A rule with at least this weight is essential to its profile, and swarm testing never disables
// it.
constexpr int kEssentialWeight = 30;

// clang-format off
constexpr int kStandardWeights[kEnumCount<LanguageStandard>] = {5, 1, 1, 3, 3};
constexpr int kBuildMethodWeights[kEnumCount<BuildMethod>] = {28, 3, 2, 1, 1, 1, 1, 4, 2};

//                                         mixed   ids calls  ctrl group   mem unary const
constexpr ProfileValues kProfileWeights = {   14,   18,   24,   12,   16,   12,    2,    2};

constexpr ProfileValues kTuningParameters[] = {
    /* kMaxStatements */                  {    4,    2,    2,    3,    4,    4,    2,    2},
    /* kMaxDepth */                       {    3,    3,    2,    2,    2,    2,    1,    1},
    /* kMaxOperations */                  {   10,    8,    5,    8,    8,    6,    4,    4},
    /* kLeafPercent */                    {   30,   20,   10,   35,   40,   40,   70,   70},
    /* kVectorPercent */                  {   35,    8,   70,   12,   25,   35,   80,   40},
    /* kFloatPercent */                   {   20,    3,   40,   10,   12,   20,    0,   25},
    /* kNon32BitPercent */                {   50,   25,   70,   35,   35,   60,   75,   70},
    /* kGeometryPercent */                {   15,   20,    2,   12,   20,    8,    4,    4},
    /* kUniformPercent */                 {   30,   15,   20,   20,   70,   30,   30,   30},
    /* kRecordPercent */                  {   20,    0,    0,    8,   10,   70,   25,   20},
};

constexpr RuleRow<ExpressionRule> kLeafRules[] = {
    {GenerateLiteral,                     {   15,   16,   12,   15,   10,   12,   10,    4}},
    {GenerateLoad,                        {   30,    3,   60,   30,   30,   30,   40,   10}},
    {GenerateValueArgument,               {    6,    4,    4,    8,    6,    4,    4,    3}},
    {GenerateWorkItemQuery,               {   18,   70,    3,   25,   25,   15,    3,    5}},
    {GenerateObjectRead,                  {   45,   15,   10,   50,   50,   70,   10,   30}},
    {GenerateConstantRead,                {    3,    0,    0,    1,    1,    6,    0,   70}},
    {GenerateRecordArgumentRead,          {    3,    0,    0,    1,    1,   10,    0,    2}},
    {GenerateVectorLoad,                  {    3,    1,    5,    1,    1,    8,    4,    4}},
    {GenerateImageRead,                   {    3,    0,    1,    1,    1,    1,    0,    0}},
};

constexpr RuleRow<ExpressionRule> kOperationRules[] = {
    {GenerateUnaryOperation,              {   10,   30,    4,    6,    6,    5,   30,    4}},
    {GenerateBinaryOperation,             {   40,   80,   14,   40,   40,   30,   10,   30}},
    {GenerateComparison,                  {    6,    6,    4,    6,    3,    2,    0,    2}},
    {GenerateLogicalOperation,            {    3,    2,    2,    4,    1,    1,    0,    0}},
    {GenerateConditionalExpression,       {    8,    8,    4,    8,    5,    5,    0,    8}},
    {GenerateConversion,                  {   10,   10,   30,    4,    4,    4,    0,    4}},
    {GenerateReinterpretation,            {    3,    1,    3,    1,    1,    2,    0,    1}},
    {GenerateLaneOperation,               {    8,    4,    8,    2,    3,    6,    0,    4}},
    {GeneratePureCall,                    {   20,   10,   99,    6,    5,    4,    0,    4}},
    {GenerateSideEffect,                  {    8,    1,    0,   10,   25,   15,   40,    0}},
    {GenerateHelperCall,                  {    4,    1,    0,    6,    5,   12,    2,   10}},
};

constexpr RuleRow<StatementRule> kStatementRules[] = {
    {GenerateStore,                       {   30,   50,   90,   10,    8,    8,    2,   60}},
    {DeclareNumber,                       {   15,    8,    4,   12,   30,    6,    4,    4}},
    {DeclareAggregate,                    {    5,    1,    0,    3,    5,   18,    3,    2}},
    {DeclareLargeArray,                   {    1,    0,    0,    1,    1,    3,    0,    0}},
    {DeclarePointer,                      {    3,    1,    0,    3,    3,   12,    2,    6}},
    {GenerateAssignment,                  {   10,    4,    0,   15,    8,   30,    0,    0}},
    {GenerateCompoundAssignment,          {   10,    6,    2,   30,   12,   15,    5,    0}},
    {GenerateSaveAndOverwrite,            {    4,    1,    0,    6,    8,    8,    2,    0}},
    {GenerateAggregateCopy,               {    2,    0,    0,    1,    1,    8,    0,    8}},
    {GenerateOutputPointerCall,           {    1,    0,    5,    0,    0,    1,    0,    0}},
    {GenerateBuiltinCalls,                {    0,    0,   90,    0,    0,    0,    0,    0}},
    {GenerateWrappingStore,               {    3,    2,    8,    1,    0,    1,    0,    0}},
    {GenerateVectorStore,                 {    3,    2,    5,    1,    1,    8,    2,    0}},
    {GenerateImageWrite,                  {    2,    0,    1,    1,    1,    1,    0,    0}},
    {GenerateUnaryDispatch,               {    1,    0,    0,    1,    1,    1,   70,    0}},
    {GenerateBranch,                      {   10,   22,    1,   30,   12,    5,    1,    3}},
    {GenerateSwitch,                      {    3,    3,    0,   10,    3,    2,    0,    2}},
    {GenerateLoop,                        {    8,    8,    1,   30,   14,    6,    2,    6}},
    {GenerateLongLoop,                    {    0,    0,    0,    1,    0,    0,    0,    0}},
    {GenerateJump,                        {    5,    8,    0,   22,    6,    1,    0,    0}},
    {GenerateBarrier,                     {    5,    2,    0,    3,   40,    5,    6,    1}},
    {GenerateFence,                       {    1,    0,    0,    0,    1,    0,    0,    0}},
    {DeclareLocalElement,                 {    2,    1,    0,    1,    6,    5,    2,    0}},
    {GenerateExchange,                    {    3,    2,    0,    1,   14,    2,    0,    0}},
    {GenerateAtomic,                      {    3,    3,    1,    3,    8,    2,    0,    0}},
    {GenerateAsyncCopy,                   {    1,    0,    0,    0,    5,    2,    0,    0}},
    {GenerateCollective,                  {    2,    2,    1,    1,   12,    0,    0,    0}},
};
// clang-format on

// Returns the weights of `rows` for `profile`. Each of `swarm_generators` disables one rule in
// five.
template <class Rule>
std::vector<int> DrawColumnWeights(absl::Span<const RuleRow<Rule>> rows, WeightProfile profile,
                                   std::array<Random, 2>& swarm_generators) {
  std::vector<int> column;
  for (const RuleRow<Rule>& row : rows) {
    const int weight = row.weights[static_cast<size_t>(profile)];
    bool is_enabled = true;
    for (Random& swarm_generator : swarm_generators) is_enabled &= !swarm_generator.DrawOneIn(5);
    column.push_back(is_enabled || weight >= kEssentialWeight ? weight : 0);
  }
  return column;
}

}  // namespace

LanguageStandard DrawStandard(Random& random) {
  return static_cast<LanguageStandard>(random.DrawWeightedIndex(kStandardWeights));
}

BuildMethod DrawBuildMethod(Random& random) {
  return static_cast<BuildMethod>(random.DrawWeightedIndex(kBuildMethodWeights));
}

WeightProfile DrawWeightProfile(Random& random) {
  return static_cast<WeightProfile>(random.DrawWeightedIndex(kProfileWeights));
}

GrammarWeights::GrammarWeights(WeightProfile profile, std::array<uint64_t, 2> swarm_seeds)
    : profile_(profile) {
  std::array<Random, 2> swarm_generators = {Random(swarm_seeds[0]), Random(swarm_seeds[1])};
  leaf_weights_ = DrawColumnWeights<ExpressionRule>(kLeafRules, profile, swarm_generators);
  operation_weights_ =
      DrawColumnWeights<ExpressionRule>(kOperationRules, profile, swarm_generators);
  statement_weights_ = DrawColumnWeights<StatementRule>(kStatementRules, profile, swarm_generators);
}

int GrammarWeights::operator[](TuningParameter parameter) const {
  return kTuningParameters[static_cast<size_t>(parameter)][static_cast<size_t>(profile_)];
}

ExpressionRule GrammarWeights::DrawLeaf(Random& random) const {
  return kLeafRules[random.DrawWeightedIndex(leaf_weights_)].rule;
}

ExpressionRule GrammarWeights::DrawOperation(Random& random) const {
  return kOperationRules[random.DrawWeightedIndex(operation_weights_)].rule;
}

StatementRule GrammarWeights::DrawStatement(Random& random) const {
  return kStatementRules[random.DrawWeightedIndex(statement_weights_)].rule;
}

}  // namespace clobber::kernels
