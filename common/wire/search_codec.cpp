#include "common/wire/search_codec.hpp"

#include <cmath>

#include "common/wire/model_codec.hpp"
#include "common/wire/results_codec.hpp"

// Writers take their struct apart by structured binding: a new field then fails to compile until it is sent.

namespace trawl {
namespace {

double read_seconds(double seconds) {
  constexpr double ages = 1e12;
  if (std::isnan(seconds) || std::abs(seconds) > ages) fail_to_decode("a time is out of range");
  return seconds;
}

void write_filter(wire::FilterSpec::Builder out, const FilterSpec& filter) {
  const auto& [name, arguments] = filter;
  out.setName(to_text(name));
  write_numbers(out.initArguments(arguments.size()), arguments);
}

FilterSpec read_filter(wire::FilterSpec::Reader in) {
  return {from_text(in.getName()), read_numbers<std::int64_t>(in.getArguments())};
}

void write_obligation(wire::Obligation::Builder out, const Obligation& obligation) {
  const auto& [when, goal] = obligation;
  out.setWhen(index_of(when));
  out.setGoal(index_of(goal));
}

void write_jump(wire::JumpOptions::Builder out, const JumpOptions& jump) {
  const auto& [milestones, height, width, trials] = jump;
  write_numbers(out.initMilestones(milestones.size()), milestones);
  out.setHeight(height);
  out.setWidth(width);
  out.setTrials(trials);
}

void write_options(wire::SearchOptions::Builder out, const SearchOptions& options) {
  const auto& [merge, ancestors_only, order, seed, max_depth, max_steps, max_nodes, stop_at_violation,
               shortest, probe, until_covered, filters, obligations, jump] = options;
  out.setMerge(static_cast<std::uint8_t>(merge));
  out.setAncestorsOnly(ancestors_only);
  out.setOrder(to_text(order));
  out.setSeed(seed);
  out.setMaxDepth(max_depth);
  out.setMaxSteps(max_steps);
  out.setMaxNodes(max_nodes);
  out.setStopAtViolation(stop_at_violation);
  out.setShortest(shortest);
  out.setProbe(probe);
  auto groups = out.initUntilCovered(until_covered.size());
  for (unsigned i = 0; i < groups.size(); ++i) {
    write_numbers(groups.init(i, until_covered[i].size()), until_covered[i]);
  }
  write_each(out.initFilters(filters.size()), filters, write_filter);
  write_each(out.initObligations(obligations.size()), obligations, write_obligation);
  write_jump(out.initJump(), jump);
}

SearchOptions read_options(wire::SearchOptions::Reader in, const Model& model) {
  const std::uint32_t predicates = model.predicates.size();
  const auto read_group = [&](auto group) { return read_ids<TransitionId>(group, model.transitions.size()); };
  const auto read_obligation = [&](wire::Obligation::Reader obligation) {
    return Obligation{read_id<PredicateId>(obligation.getWhen(), predicates),
                      read_id<PredicateId>(obligation.getGoal(), predicates)};
  };
  const wire::JumpOptions::Reader jump = in.getJump();
  return {.merge = read_enum(in.getMerge(), Merge::subsume),
          .ancestors_only = in.getAncestorsOnly(),
          .order = from_text(in.getOrder()),
          .seed = in.getSeed(),
          .max_depth = in.getMaxDepth(),
          .max_steps = in.getMaxSteps(),
          .max_nodes = in.getMaxNodes(),
          .stop_at_violation = in.getStopAtViolation(),
          .shortest = in.getShortest(),
          .probe = in.getProbe(),
          .until_covered = read_each(in.getUntilCovered(), read_group),
          .filters = read_each(in.getFilters(), read_filter),
          .obligations = read_each(in.getObligations(), read_obligation),
          .jump = {read_ids<PredicateId>(jump.getMilestones(), predicates), jump.getHeight(), jump.getWidth(),
                   jump.getTrials()}};
}

void write_job(wire::Job::Builder out, const Job& job) {
  const auto& [model, options] = job;
  write(out.initModel(), model);
  write_options(out.initOptions(), options);
}

Job read_job(wire::Job::Reader in) {
  Job job{read(in.getModel())};
  job.options = read_options(in.getOptions(), job.model);
  return job;
}

void write_checkpoint(wire::Checkpoint::Builder out, const Checkpoint& checkpoint) {
  const auto& [number, ending, results, segments, frontier, workers, transport, seconds, earlier_seconds,
               graph_lanes, obligations_done] = checkpoint;
  out.setNumber(number);
  out.setEnding(static_cast<std::uint8_t>(ending));
  write(out.initResults(), results);
  write_list(out.initSegments(segments.size()), segments);
  write_list(out.initFrontier(frontier.size()), frontier);
  write_list(out.initWorkers(workers.size()), workers);
  out.setTransport(to_text(transport));
  out.setSeconds(seconds);
  out.setEarlierSeconds(earlier_seconds);
  out.setGraphLanes(graph_lanes);
  out.setObligationsDone(obligations_done);
}

Checkpoint read_checkpoint(wire::Checkpoint::Reader in) {
  return {.number = in.getNumber(),
          .ending = read_enum(in.getEnding(), Ending::outgrown),
          .results = read(in.getResults()),
          .segments = read_list(in.getSegments()),
          .frontier = read_list(in.getFrontier()),
          .workers = read_list(in.getWorkers()),
          .transport = from_text(in.getTransport()),
          .seconds = read_seconds(in.getSeconds()),
          .earlier_seconds = read_seconds(in.getEarlierSeconds()),
          .graph_lanes = in.getGraphLanes(),
          .obligations_done = in.getObligationsDone()};
}

void write_progress(wire::Progress::Builder out, const Progress& progress) {
  const auto& [activity, seconds, states, edges, frontier, checkpoint_age, workers, awaited,
               awaited_seconds] = progress;
  out.setActivity(to_text(activity));
  out.setSeconds(seconds);
  out.setStates(states);
  out.setEdges(edges);
  out.setFrontier(frontier);
  out.setCheckpointAge(checkpoint_age);
  write_list(out.initWorkers(workers.size()), workers);
  write_numbers(out.initAwaited(awaited.size()), awaited);
  out.setAwaitedSeconds(awaited_seconds);
}

Progress read_progress(wire::Progress::Reader in) {
  return {.activity = from_text(in.getActivity()),
          .seconds = read_seconds(in.getSeconds()),
          .states = in.getStates(),
          .edges = in.getEdges(),
          .frontier = in.getFrontier(),
          .checkpoint_age = read_seconds(in.getCheckpointAge()),
          .workers = read_list(in.getWorkers()),
          .awaited = read_numbers<std::uint32_t>(in.getAwaited()),
          .awaited_seconds = read_seconds(in.getAwaitedSeconds())};
}

void write_budget(wire::Budget::Builder out, const Budget& budget) {
  const auto& [memory, seconds, checkpoint_seconds, native] = budget;
  out.setMemory(memory);
  out.setSeconds(seconds);
  out.setCheckpointSeconds(checkpoint_seconds);
  out.setNative(native);
}

Budget read_budget(wire::Budget::Reader in) {
  return {in.getMemory(), in.getSeconds(), in.getCheckpointSeconds(), in.getNative()};
}

void write_start(wire::Start::Builder out, const Start& start) {
  const auto& [folder, job, from, budget] = start;
  out.setFolder(to_text(folder));
  write_job(out.initJob(), job);
  if (from) write_checkpoint(out.initFrom(), *from);
  write_budget(out.initBudget(), budget);
}

Start read_start(wire::Start::Reader in) {
  return {from_text(in.getFolder()), read_job(in.getJob()),
          in.hasFrom() ? std::optional(read_checkpoint(in.getFrom())) : std::nullopt,
          read_budget(in.getBudget())};
}

}  // namespace

WordBuffer encode(const Job& job) {
  return write_message<wire::Job>([&](auto out) { write_job(out, job); });
}

WordBuffer encode(const Checkpoint& checkpoint) {
  return write_message<wire::Checkpoint>([&](auto out) { write_checkpoint(out, checkpoint); });
}

WordBuffer encode(const Progress& progress) {
  return write_message<wire::Progress>([&](auto out) { write_progress(out, progress); });
}

WordBuffer encode(const Start& start) {
  return write_message<wire::Start>([&](auto out) { write_start(out, start); });
}

Job decode_job(std::span<const Word> words) { return read_message<wire::Job>(words, read_job); }

Checkpoint decode_checkpoint(std::span<const Word> words) {
  return read_message<wire::Checkpoint>(words, read_checkpoint);
}

Progress decode_progress(std::span<const Word> words) {
  return read_message<wire::Progress>(words, read_progress);
}

Start decode_start(std::span<const Word> words) { return read_message<wire::Start>(words, read_start); }

}  // namespace trawl
