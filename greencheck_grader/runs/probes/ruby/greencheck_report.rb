# Per-test results from Minitest and RSpec, as the events that runs/reports.py reads.
module GreencheckReport
  def self.quoted(text)
    '"' + text.to_s.scrub[0, 2000].gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) } + '"'
  end

  # No `require "json"`: it would choose that gem's version before Bundler could.
  def self.emit(event, name: [], **fields)
    pairs = { event: event, **fields }.map { |key, value| "\"#{key}\":#{quoted(value)}" }
    pairs << "\"process\":#{Process.pid}" << "\"name\":[#{name.map { |part| quoted(part) }.join(',')}]"
    File.write("#{ENV['GREENCHECK_REPORT']}/events", "{#{pairs.join(',')}}\n", mode: 'a')
  end

  module ForMinitest
    def start
      GreencheckReport.emit('begin', runner: 'minitest')
      super
    end

    def record(result)
      outcome = result.skipped? ? 'skip' : result.passed? ? 'pass' : 'fail'
      name = [result.klass, result.name.sub(/\Atest_\d{4}_/, '')]
      GreencheckReport.emit('test', name: name, outcome: outcome, message: result.failure&.message)
      super
    end

    def report
      GreencheckReport.emit('end') unless $!.is_a?(SystemExit)
      super
    end
  end

  module ForRSpec
    def start(*)
      GreencheckReport.emit('begin', runner: 'rspec')
      super
    end

    { example_passed: 'pass', example_failed: 'fail', example_pending: 'skip' }.each do |method, outcome|
      define_method(method) do |example|
        name = example.example_group.parent_groups.reverse.map(&:description) << example.description
        GreencheckReport.emit('test', name: name, outcome: outcome, message: example.exception&.message)
        super(example)
      end
    end

    def finish
      GreencheckReport.emit('end') unless $!.is_a?(SystemExit)
      super
    end
  end

  HOOKS = { 'Minitest::CompositeReporter' => ForMinitest, 'RSpec::Core::Reporter' => ForRSpec }.freeze
  NAME_OF = Module.instance_method(:name)
  TracePoint.new(:end) do |point|
    hook = HOOKS[NAME_OF.bind(point.self).call]
    point.self.prepend(hook) if hook
  end.enable
end
