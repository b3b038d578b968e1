"""Operations on stored lexicons: change sets, revisions, proposals and imports."""
