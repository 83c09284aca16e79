rule notebook:
    input:
        source=notebook_file,
        tables=notebook_tables,
    output:
        executed=update("results/notebooks/{notebook}.ipynb"),
    log:
        "results/logs/notebook/{notebook}.log",
    params:
        code=code_of_notebook,
        path=notebook_path,
        parameters=notebook_parameters,
    message:
        "Executing the {wildcards.notebook} notebook"
    run:
        run_script("execute_notebook", locals())


if PLAN.pages:

    rule index_page:
        input:
            tables=tables_of(PLAN.listed),
            shown_or_linked=[escape(path) for path in PLAN.published if path not in PLAN.pages],
        output:
            pages=[reported_page(path) for path in PLAN.pages],
        log:
            "results/logs/index_page.log",
        params:
            code=digest(code_of("index_page", registry.file_names()), templates_digest()),
            contents=constant(PLAN.contents),
            layouts=constant(PLAN.layouts),
        message:
            "Writing the report's pages"
        run:
            run_script("index_page", locals())


# This job runs last, so a folder with a manifest holds a finished run.
rule manifest:
    input:
        studies=files_of(PLAN.studies, "manifest.json"),
        published=[escape(path) for path in PLAN.published],
    output:
        manifest=update("results/manifest.json"),
    log:
        "results/logs/manifest.log",
    localrule: True
    params:
        provenance=provenance,
        studies_behind=constant(PLAN.published),
    message:
        "Recording where each file comes from"
    run:
        run_script("manifest", locals())
