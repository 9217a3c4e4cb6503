{% macro entry(edition, job) %}
{% set title = ("Simulated: " if edition.study.simulated else "") ~ edition.title(job) %}
{file: {{ (edition.folder ~ "/" ~ job.page) | tojson }}, title: {{ title | tojson }}}
{%- endmacro %}
format: jb-book
root: index.md
parts:
{% if book.judged %}
  - chapters:
      - file: claims.md
{% endif %}
{% for part, jobs in book.parts %}
  - caption: {{ part | string | tojson }}
    chapters:
  {% for job in jobs %}
      - {{ entry(book, job) | safe }}
  {% endfor %}
{% endfor %}
{% if simulated %}
  - caption: Guide
    chapters:
      - file: guide/install.md
      - file: guide/own-data.md
      - file: guide/formats.md
      - file: guide/tracks.md
      - file: guide/forecasting.md
      - file: guide/benchmark.md
      - file: guide/adapting.md
      - file: guide/reproducing.md
      - file: guide/commands.md
      - file: guide/api.md
      - file: guide/contributing.md
{% endif %}
  - caption: Reference
    chapters:
      - file: reference/glossary.md
      - file: reference/departures.md
{% if simulated %}
      - file: reference/limits.md
      - file: reference/speed.md
{% endif %}
      - file: reference/runs.md
      - file: reference/sources.md
      - file: reference/citing.md
{% if simulated %}
  - caption: Appendix
    chapters:
      - file: simulated/findings.md
        sections:
          - file: simulated/airports.md
  {% for job in simulated.jobs.values() %}
          - {{ entry(simulated, job) | safe }}
  {% endfor %}
{% endif %}
