CREATE TABLE deadline (
    machine VARCHAR NOT NULL,
    row_id INTEGER NOT NULL,
    due DATETIME NOT NULL,
    "trigger" VARCHAR NOT NULL,
    PRIMARY KEY (machine, row_id)
);

CREATE TABLE project (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    root VARCHAR NOT NULL,
    within_repository VARCHAR NOT NULL,
    inode VARCHAR NOT NULL,
    first_commit VARCHAR NOT NULL,
    main_id INTEGER,
    FOREIGN KEY(main_id) REFERENCES project (id) ON DELETE SET NULL
);
CREATE INDEX ix_project_root ON project (root);

CREATE TABLE receipt (
    sender VARCHAR NOT NULL,
    request INTEGER NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (sender)
)
 WITHOUT ROWID;

CREATE TABLE watchercheck (
    model VARCHAR NOT NULL,
    auc FLOAT NOT NULL,
    at DATETIME NOT NULL,
    PRIMARY KEY (model)
);

CREATE TABLE activehour (
    project_id INTEGER NOT NULL,
    hour DATETIME NOT NULL,
    seconds FLOAT NOT NULL,
    PRIMARY KEY (project_id, hour),
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);

CREATE TABLE forgetting (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    summary VARCHAR NOT NULL,
    attempted_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_forgetting_project_id ON forgetting (project_id);

CREATE TABLE ownership (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    file VARCHAR NOT NULL,
    task_id INTEGER NOT NULL,
    taken INTEGER NOT NULL,
    marks JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_ownership_file ON ownership (file);
CREATE INDEX ix_ownership_project_id ON ownership (project_id);

CREATE TABLE routine (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    steps JSON NOT NULL,
    learned JSON NOT NULL,
    cites JSON NOT NULL,
    seal VARCHAR NOT NULL,
    proposed_at DATETIME NOT NULL,
    told_at DATETIME,
    corrected_at DATETIME,
    forgotten_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_routine_project_id ON routine (project_id);

CREATE TABLE session (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    started_at DATETIME NOT NULL,
    continues_id INTEGER,
    fresh BOOLEAN NOT NULL,
    greeted_at DATETIME,
    active_at DATETIME NOT NULL,
    worked_at DATETIME,
    searched_at DATETIME,
    alone_since DATETIME,
    active_seconds FLOAT NOT NULL,
    counted_until DATETIME NOT NULL,
    branch VARCHAR,
    git_mark VARCHAR,
    cursor_file VARCHAR,
    cursor_line INTEGER NOT NULL,
    edits INTEGER NOT NULL,
    edits_told INTEGER NOT NULL,
    ended_at DATETIME,
    ended_by_itself BOOLEAN NOT NULL,
    facts JSON,
    codes JSON NOT NULL,
    attempts INTEGER NOT NULL,
    attempted_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_session_project_id ON session (project_id);
CREATE INDEX ix_session_state ON session (state);

CREATE TABLE settings (
    project_id INTEGER NOT NULL,
    sources_off JSON NOT NULL,
    level VARCHAR,
    level_in_config VARCHAR,
    muted JSON NOT NULL,
    role VARCHAR NOT NULL,
    tuning_reset_at DATETIME,
    setup VARCHAR NOT NULL,
    PRIMARY KEY (project_id),
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);

CREATE TABLE task (
    file VARCHAR,
    line INTEGER NOT NULL,
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    authority VARCHAR NOT NULL,
    params JSON NOT NULL,
    recovery VARCHAR NOT NULL,
    limit_seconds FLOAT,
    created_at DATETIME NOT NULL,
    started_at DATETIME,
    ended_at DATETIME,
    starts INTEGER NOT NULL,
    progress VARCHAR NOT NULL,
    evidence VARCHAR NOT NULL,
    needs VARCHAR NOT NULL,
    result VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    told_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_task_project_id ON task (project_id);
CREATE INDEX ix_task_state ON task (state);

CREATE TABLE transition (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    at DATETIME NOT NULL,
    machine VARCHAR NOT NULL,
    row_id INTEGER NOT NULL,
    source VARCHAR,
    dest VARCHAR NOT NULL,
    "trigger" VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE INDEX ix_transition_project_id ON transition (project_id);

CREATE TABLE answer (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    question VARCHAR NOT NULL,
    surface VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    started_at DATETIME,
    starts INTEGER NOT NULL,
    commands INTEGER NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_answer_project_id ON answer (project_id);
CREATE INDEX ix_answer_session_id ON answer (session_id);
CREATE INDEX ix_answer_state ON answer (state);

CREATE TABLE booking (
    file VARCHAR,
    line INTEGER NOT NULL,
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER,
    at DATETIME NOT NULL,
    kind VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    remark_id INTEGER,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_booking_at ON booking (at);
CREATE INDEX ix_booking_project_id ON booking (project_id);
CREATE INDEX ix_booking_session_id ON booking (session_id);

CREATE TABLE "commit" (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    hash VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    noticed_at DATETIME NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_commit_project_id ON "commit" (project_id);
CREATE INDEX ix_commit_session_id ON "commit" (session_id);

CREATE TABLE distillation (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    attempted_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_distillation_project_id ON distillation (project_id);
CREATE INDEX ix_distillation_session_id ON distillation (session_id);
CREATE INDEX ix_distillation_state ON distillation (state);

CREATE TABLE failure (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    at DATETIME NOT NULL,
    unseen BOOLEAN NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_failure_project_id ON failure (project_id);
CREATE INDEX ix_failure_run_id ON failure (run_id);
CREATE INDEX ix_failure_session_id ON failure (session_id);

CREATE TABLE goal (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    text VARCHAR,
    source VARCHAR,
    set_at DATETIME,
    superseded JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_goal_project_id ON goal (project_id);
CREATE INDEX ix_goal_session_id ON goal (session_id);

CREATE TABLE meeting (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER,
    title VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    starts_at DATETIME NOT NULL,
    ends_at DATETIME,
    previous_at DATETIME,
    began_at DATETIME,
    ended_at DATETIME,
    typed JSON NOT NULL,
    transcript VARCHAR,
    answered JSON NOT NULL,
    recorded_at DATETIME,
    questions INTEGER,
    reading_at DATETIME,
    trouble VARCHAR NOT NULL,
    told_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_meeting_project_id ON meeting (project_id);
CREATE INDEX ix_meeting_session_id ON meeting (session_id);
CREATE INDEX ix_meeting_state ON meeting (state);

CREATE TABLE message (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER,
    at DATETIME NOT NULL,
    speaker VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    surface VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    repeats_id INTEGER,
    extras JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_message_project_id ON message (project_id);
CREATE INDEX ix_message_session_id ON message (session_id);

CREATE TABLE moment (
    file VARCHAR,
    line INTEGER NOT NULL,
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    "trigger" VARCHAR NOT NULL,
    "key" VARCHAR NOT NULL,
    failure VARCHAR NOT NULL,
    repeats INTEGER NOT NULL,
    evidence VARCHAR NOT NULL,
    detail VARCHAR NOT NULL,
    words VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    quiet BOOLEAN NOT NULL,
    cause JSON NOT NULL,
    offered_at DATETIME NOT NULL,
    expires_at DATETIME,
    look_at DATETIME,
    waits_for VARCHAR NOT NULL,
    score INTEGER,
    bar INTEGER,
    scorer VARCHAR NOT NULL,
    scored_at DATETIME,
    sort VARCHAR,
    reason VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_moment_key ON moment (session_id, "key");
CREATE INDEX ix_moment_pending ON moment (project_id, state);
CREATE INDEX ix_moment_project_id ON moment (project_id);
CREATE INDEX ix_moment_session_id ON moment (session_id);

CREATE TABLE move (
    file VARCHAR,
    line INTEGER NOT NULL,
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    moment_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    cause JSON NOT NULL,
    "key" VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    evidence VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    "instead" VARCHAR NOT NULL,
    task_id INTEGER,
    offered_at DATETIME NOT NULL,
    until DATETIME NOT NULL,
    seen_at DATETIME,
    answered_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_move_number ON move (project_id, number);
CREATE INDEX ix_move_project_id ON move (project_id);
CREATE INDEX ix_move_session_id ON move (session_id);
CREATE INDEX ix_move_standing ON move (project_id, until);

CREATE TABLE "plan" (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    goal VARCHAR,
    revision INTEGER NOT NULL,
    asked_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_plan_project_id ON "plan" (project_id);
CREATE INDEX ix_plan_session_id ON "plan" (session_id);

CREATE TABLE race (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    arguments JSON NOT NULL,
    racers JSON NOT NULL,
    places JSON NOT NULL,
    needed_names JSON NOT NULL,
    created_at DATETIME NOT NULL,
    asked_at DATETIME,
    ended_at DATETIME,
    task_id INTEGER,
    cap INTEGER NOT NULL,
    barren INTEGER NOT NULL,
    baseline JSON,
    latest JSON,
    "commit" VARCHAR NOT NULL,
    litter JSON NOT NULL,
    notes JSON NOT NULL,
    jobs INTEGER NOT NULL,
    leaving VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    said JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(task_id) REFERENCES task (id) ON DELETE SET NULL
);
CREATE INDEX ix_race_project_id ON race (project_id);
CREATE INDEX ix_race_state ON race (state);

CREATE TABLE recollection (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER,
    "query" VARCHAR NOT NULL,
    entries JSON NOT NULL,
    message_id INTEGER,
    answer_id INTEGER,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_recollection_project_id ON recollection (project_id);
CREATE INDEX ix_recollection_session_id ON recollection (session_id);

CREATE TABLE run (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    at DATETIME NOT NULL,
    command VARCHAR NOT NULL,
    folder VARCHAR NOT NULL,
    exit INTEGER NOT NULL,
    route VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    result VARCHAR NOT NULL,
    complete BOOLEAN NOT NULL,
    passed INTEGER,
    failed INTEGER,
    signature VARCHAR NOT NULL,
    excerpt VARCHAR NOT NULL,
    failing JSON NOT NULL,
    problems JSON NOT NULL,
    measures JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_run_project_id ON run (project_id);
CREATE INDEX ix_run_session_id ON run (session_id);

CREATE TABLE step (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    text VARCHAR NOT NULL,
    done_by VARCHAR NOT NULL,
    done_at DATETIME,
    ruled_out JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_step_project_id ON step (project_id);
CREATE INDEX ix_step_session_id ON step (session_id);

CREATE TABLE suggestion (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    origin VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    first INTEGER NOT NULL,
    old JSON NOT NULL,
    new JSON NOT NULL,
    remark_id INTEGER,
    "trigger" VARCHAR,
    task_id INTEGER,
    offered_at DATETIME NOT NULL,
    shown_at DATETIME,
    taken_at DATETIME,
    saved_at DATETIME,
    closed_at DATETIME,
    folders_made INTEGER NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_suggestion_closed_at ON suggestion (closed_at);
CREATE INDEX ix_suggestion_project_id ON suggestion (project_id);
CREATE INDEX ix_suggestion_session_id ON suggestion (session_id);
CREATE INDEX ix_suggestion_task_id ON suggestion (task_id);

CREATE TABLE touch (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    file VARCHAR NOT NULL,
    edited_at DATETIME,
    saved_at DATETIME,
    unsaved BOOLEAN NOT NULL,
    lines JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_touch_project_id ON touch (project_id);
CREATE INDEX ix_touch_session_id ON touch (session_id);

CREATE TABLE trail (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    left_at DATETIME NOT NULL,
    back_at DATETIME,
    edits JSON NOT NULL,
    red JSON NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE
);
CREATE INDEX ix_trail_project_id ON trail (project_id);
CREATE INDEX ix_trail_session_id ON trail (session_id);

CREATE TABLE approval (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    answer_id INTEGER NOT NULL,
    command VARCHAR NOT NULL,
    asked_at DATETIME NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(answer_id) REFERENCES answer (id) ON DELETE CASCADE
);
CREATE INDEX ix_approval_answer_id ON approval (answer_id);
CREATE INDEX ix_approval_project_id ON approval (project_id);
CREATE INDEX ix_approval_state ON approval (state);

CREATE TABLE "check" (
    file VARCHAR,
    line INTEGER NOT NULL,
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    "key" VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    result VARCHAR NOT NULL,
    result_at DATETIME NOT NULL,
    command VARCHAR NOT NULL,
    folder VARCHAR NOT NULL,
    run_id INTEGER,
    message VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE,
    FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE SET NULL
);
CREATE INDEX ix_check_project_id ON "check" (project_id);
CREATE INDEX ix_check_run_id ON "check" (run_id);
CREATE INDEX ix_check_session_id ON "check" (session_id);

CREATE TABLE note (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    ended_at DATETIME NOT NULL,
    heading VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    body JSON NOT NULL,
    facts JSON NOT NULL,
    step VARCHAR NOT NULL,
    file VARCHAR,
    line INTEGER,
    code VARCHAR NOT NULL,
    run_id INTEGER,
    debrief_id INTEGER,
    picked_up_at DATETIME,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE,
    FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE SET NULL
);
CREATE INDEX ix_note_latest ON note (project_id, session_id);
CREATE INDEX ix_note_project_id ON note (project_id);
CREATE INDEX ix_note_run_id ON note (run_id);
CREATE INDEX ix_note_session_id ON note (session_id);

CREATE TABLE promise (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER,
    meeting_id INTEGER,
    number INTEGER NOT NULL,
    text VARCHAR NOT NULL,
    owner VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    quote VARCHAR NOT NULL,
    created_at DATETIME NOT NULL,
    changed_at DATETIME NOT NULL,
    phrase VARCHAR NOT NULL,
    due_at DATETIME,
    occasion VARCHAR NOT NULL,
    choices JSON NOT NULL,
    request JSON,
    asked_at DATETIME,
    told_at DATETIME,
    tellings INTEGER NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE,
    FOREIGN KEY(meeting_id) REFERENCES meeting (id) ON DELETE CASCADE
);
CREATE INDEX ix_promise_meeting_id ON promise (meeting_id);
CREATE INDEX ix_promise_project_id ON promise (project_id);
CREATE INDEX ix_promise_session_id ON promise (session_id);
CREATE INDEX ix_promise_state ON promise (state);

CREATE TABLE proposal (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    reason VARCHAR,
    proposed_at DATETIME NOT NULL,
    meeting_id INTEGER,
    source VARCHAR NOT NULL,
    quote VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(meeting_id) REFERENCES meeting (id) ON DELETE CASCADE
);
CREATE INDEX ix_proposal_meeting_id ON proposal (meeting_id);
CREATE INDEX ix_proposal_project_id ON proposal (project_id);

CREATE TABLE raceround (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    race_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    ref VARCHAR NOT NULL,
    base VARCHAR NOT NULL,
    brief VARCHAR NOT NULL,
    taken JSON NOT NULL,
    results JSON NOT NULL,
    winner VARCHAR,
    why VARCHAR NOT NULL,
    merged BOOLEAN NOT NULL,
    by_user BOOLEAN NOT NULL,
    proof JSON,
    outcome VARCHAR NOT NULL,
    kept_at DATETIME,
    branch VARCHAR,
    digest VARCHAR NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(race_id) REFERENCES race (id) ON DELETE CASCADE
);
CREATE INDEX ix_raceround_project_id ON raceround (project_id);
CREATE INDEX ix_raceround_race_id ON raceround (race_id);

CREATE TABLE remark (
    file VARCHAR,
    line INTEGER NOT NULL,
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    state VARCHAR NOT NULL,
    session_id INTEGER NOT NULL,
    moment_id INTEGER NOT NULL,
    message_id INTEGER,
    "trigger" VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    shown_at DATETIME NOT NULL,
    user_was_there BOOLEAN NOT NULL,
    repeated BOOLEAN NOT NULL,
    rated_at DATETIME,
    tunes BOOLEAN NOT NULL,
    FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE,
    FOREIGN KEY(session_id) REFERENCES session (id) ON DELETE CASCADE,
    FOREIGN KEY(moment_id) REFERENCES moment (id) ON DELETE CASCADE
);
CREATE INDEX ix_remark_moment_id ON remark (moment_id);
CREATE INDEX ix_remark_project_id ON remark (project_id);
CREATE INDEX ix_remark_session_id ON remark (session_id);
CREATE INDEX ix_remark_shown_at ON remark (shown_at);
