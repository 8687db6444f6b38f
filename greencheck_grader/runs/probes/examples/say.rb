# What the `[calls]` of syntax/rules/ruby.toml put into a test file calls.
require "json"

module Greencheck
  @asked = {}

  class << self
    def revived(json)
      JSON.parse(json)
    end

    def note(tag, value)
      json = text(value)
      write(tag, json != "?" && revived(json).eql?(value) ? json : "?")
      value
    end

    def once(tag)
      return if @asked[tag]

      @asked[tag] = @end = now + 2
      yield
    end

    def ask(tag)
      write(tag, text(yield)) if now < @end
    rescue StandardError, ScriptError, SystemStackError => error
      write(tag, "!#{error.class}")
    end

    private

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end

    def write(tag, text)
      File.write(ENV["GREENCHECK_CALLS"], "#{tag} #{text}\n", mode: "a")
    end

    def text(value)
      plain?(value) ? JSON.generate(value) : "?"
    rescue JSON::JSONError, SystemStackError
      "?"
    end

    def plain?(value)
      return value.to_a.all? { |item| plain?(item) } if value.is_a?(Array) || value.is_a?(Hash)

      [nil, true, false, Integer, Float, String, Symbol].any? { |kind| kind === value }
    end
  end
end
