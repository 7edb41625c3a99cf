#include "stress/workload_templates.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr char kBufferSetup[] = "buffer a$ size=# data=random(1$)";
constexpr char kSourceBufferSetup[] = "buffer source size=# data=random(2)";
constexpr char kImageSetup[] = "image i$ size=8,8 data=random(3$)";
constexpr char kKernelSetup[] = "kernel k$ tools.stir; buffer a$ size=# data=random(4$)";

constexpr WorkloadTemplate kWorkloadTemplates[] = {
    // Create and release each object type, first unused and then with pending commands.
    {"", "", "buffer b$ size=#; release b$"},
    {"", "", "buffer b$ size=# backing=alloc; release b$"},
    {"", "", "buffer b$ size=# backing=svm; release b$"},
    {kSourceBufferSetup, "", "sub_buffer b$ source size=128; release b$"},
    {"", "", "image m$ size=8,8; release m$"},
    {kSourceBufferSetup, "", "image m$ type=1d_buffer size=16 buffer=source; release m$"},
    {"", "", "sampler s$; release s$"},
    {"", "", "user_event u$; signal u$; release u$"},
    {"", "", "queue r$; release r$", 10},
    {kHashProgram, "", "kernel c$ tools.stir; release c$"},
    {kHashProgram, kKernelSetup, "clone c$ k$; release c$"},
    {"", "", "marker event=e$; release e$"},
    {"", kBufferSetup, "buffer b$ size=# data=random(5$); copy b$ a$; release b$"},
    {"", kBufferSetup, "buffer b$ size=# backing=use data=random(6$); copy b$ a$; release b$"},
    {"", kBufferSetup, "buffer b$ size=#; on_destroy b$; copy a$ b$; release b$"},
    {kSourceBufferSetup, kBufferSetup, "sub_buffer b$ source size=128; copy b$ a$; release b$"},
    {"", kImageSetup, "image m$ size=8,8 data=random(7$); copy_image m$ i$; release m$"},
    {"", kBufferSetup,
     "finish; queue r$; fill a$ data=uchar(9) queue=r$; finish queue=r$; release r$", 20},
    {kHashProgram, kBufferSetup,
     "kernel c$ tools.stir; launch c$(a$, uint(3)) global=64; release c$"},
    {kHashProgram, kKernelSetup,
     "set k$(a$, uint(5)); clone c$ k$; launch c$ global=64; release c$"},
    // Commands.
    {kHashProgram, kKernelSetup, "launch k$(a$, uint(1$)) global=64"},
    {"", kBufferSetup, "write a$ data=random(8$); read a$"},
    {"", kBufferSetup, "write a$ data=random(8$) blocking", 4},
    {kSourceBufferSetup, "", "read source blocking", 4},
    {"", kBufferSetup, "fill a$ offset=64 size=128 pattern_size=4 data=random(9$)"},
    {kSourceBufferSetup, kBufferSetup, "copy source a$"},
    {"", kBufferSetup,
     "write_rect a$ region=8,4 row_pitch=32 data=random(1$); read_rect a$ region=8,4"},
    {kSourceBufferSetup, kBufferSetup, "copy_rect source a$ region=8,4 source_row_pitch=32"},
    {"", kBufferSetup, "map p$ a$ mode=read_write; unmap p$ write=64 data=random(2$)", 4},
    {kSourceBufferSetup, "", "map p$ source; unmap p$", 4},
    {"", kBufferSetup, "migrate a$"},
    {"", kImageSetup, "write_image i$ data=random(8$); read_image i$"},
    {"", kImageSetup, "fill_image i$ region=4,4 color=uint(1, 2, 3, 4)"},
    {kSourceBufferSetup, kImageSetup, "buffer_to_image source i$"},
    {"image picture size=8,8 data=random(2)", kBufferSetup, "image_to_buffer picture a$"},
    {"", kImageSetup, "map_image p$ i$ mode=read_write; unmap p$ write=64 data=random(2$)", 4},
    // Events, references and queries.
    {"", "", "marker event=e$; barrier wait=e$; flush"},
    {"", "", "marker event=e$; wait e$; query e$", 4},
    {"", "", "marker event=e$; callback e$ release=e$; finish", 4},
    {"marker event=start; flush", "", "retain start; marker wait=start; release start"},
    {kSourceBufferSetup, "", "retain source; query source; release source"},
    {kHashProgram, "", "retain tools; query tools; release tools"},
    {"sampler common", "", "retain common; query common; release common"},
    {"queue idle", "", "retain idle; query idle; release idle"},
};

}  // namespace

absl::Span<const WorkloadTemplate> GetWorkloadTemplates() { return kWorkloadTemplates; }

const WorkloadTemplate& DrawWorkloadTemplate(const FeatureSelection& selection, Random& random) {
  // Half of the draws ignore the focus, to cross it with the other templates.
  if (selection.GetFocusedGroups().empty() || random.DrawOneIn(2))
    return random.PickElement(kWorkloadTemplates);
  std::vector<const WorkloadTemplate*> focused_templates;
  for (const WorkloadTemplate& candidate : kWorkloadTemplates) {
    if (selection.SatisfiesFocus(InstantiateTemplate(candidate.iteration_body)))
      focused_templates.push_back(&candidate);
  }
  return focused_templates.empty() ? random.PickElement(kWorkloadTemplates)
                                   : *random.PickElement(focused_templates);
}

std::vector<Statement> InstantiateTemplate(absl::string_view text,
                                           const TemplateBindings& bindings) {
  if (text.empty()) return {};
  const std::string expanded_text =
      absl::StrReplaceAll(text, {{"$", absl::StrCat(bindings.worker_index)},
                                 {"#", absl::StrCat(bindings.size_bytes)},
                                 {"; ", "\n"}});
  std::vector<Statement> statements =
      ParseScenario(absl::StrCat("clobber 1\n", expanded_text)).value().statements;
  const auto set_default_queue = [&](auto* command) {
    if (command && command->queue.empty()) command->queue = bindings.queue;
  };
  for (Statement& statement : statements) {
    set_default_queue(statement.GetCommand<EnqueuedCommand>());
    set_default_queue(statement.GetCommand<Flush>());
    set_default_queue(statement.GetCommand<Finish>());
  }
  return statements;
}

bool TryAppendStatements(ScenarioBuilder& builder, absl::Span<const Statement> statements) {
  return absl::c_all_of(statements, [&builder](const Statement& statement) {
    return builder.AddStatement(statement);
  });
}

void AppendIterations(ScenarioBuilder& builder, absl::Span<const Statement> statements,
                      uint64_t iteration_count) {
  constexpr uint64_t kMaxUnrolledIterations = 100;
  const bool has_reads = absl::c_any_of(statements, [](const Statement& statement) {
    return statement.IsCommand<Read>() || statement.IsCommand<ReadRect>() ||
           statement.IsCommand<ReadImage>() || statement.IsCommand<Unmap>();
  });
  if (has_reads) {
    for (iteration_count = std::min(iteration_count, kMaxUnrolledIterations);
         iteration_count > 0 && TryAppendStatements(builder, statements);)
      --iteration_count;
  } else if (builder.AddStatement(Repeat{std::max<uint64_t>(iteration_count, 1)})) {
    TryAppendStatements(builder, statements);
    builder.AddStatement(End{});
  }
}

bool CanRunTemplate(const ScenarioBuilder& builder, const WorkloadTemplate& workload_template) {
  ScenarioBuilder probe_builder(builder.GetDevice(), {.known_bugs = builder.GetOptions().known_bugs,
                                                      .selection = builder.GetOptions().selection});
  if (builder.GetModelState().IsInThread()) probe_builder.AddStatement(Thread{});
  return TryAppendStatements(probe_builder,
                             InstantiateTemplate(absl::StrCat(workload_template.shared_setup, "\n",
                                                              workload_template.worker_setup, "\n",
                                                              workload_template.iteration_body)));
}

}  // namespace clobber
