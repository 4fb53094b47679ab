<?xml version="1.0" encoding="UTF-8"?>
{%- set failures = cases|selectattr("problem", "eq", "failure")|list|length %}
{%- set errors = cases|selectattr("problem", "eq", "error")|list|length %}
<testsuites name="evalsuite" tests="{{ cases|length }}" skipped="0" failures="{{ failures }}" errors="{{ errors }}">
    <testsuite name="{{ name }}" tests="{{ cases|length }}" skipped="0" errors="{{ errors }}" failures="{{ failures }}">
        {%- for case in cases %}
        <testcase name="{{ case.name }}" classname="evalsuite">
            {%- if case.problem %}
            <{{ case.problem }} message="{{ case.message }}"/>
            {%- endif %}
            <system-out>{{ case.message }}</system-out>
        </testcase>
        {%- endfor %}
        <system-out>{{ summary }}</system-out>
    </testsuite>
</testsuites>
