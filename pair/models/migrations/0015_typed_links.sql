-- What could only be read out of Pair's own words gets columns of its own.

ALTER TABLE proposal ADD slot INTEGER REFERENCES entry (slot) ON DELETE SET NULL;
CREATE INDEX ix_proposal_slot ON proposal (slot);
UPDATE proposal SET slot = (
    SELECT max(entry.slot) FROM project JOIN entry
        ON entry.slot BETWEEN coalesce(project.main_id, project.id) << 44
            AND (coalesce(project.main_id, project.id) << 44) + (1 << 22) - 1
    WHERE project.id = proposal.project_id AND entry.kind = proposal.kind
        AND substr(entry.quote, -length(proposal.source) - 2) = '(' || proposal.source || ')'
) WHERE source != '' AND state = 'accepted';

ALTER TABLE task ADD detail VARCHAR;

UPDATE race SET reason = replace(reason, ' /race note TEXT tells the racers more.', '');
