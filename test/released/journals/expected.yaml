# How each unbroken run ended. Its journal stops after the tick at 3 s, before the trail's first '|'.
sequences:
  tree: sequences.xml
  end:
    status: SUCCESS
    time: 6.0
    trail: start seq1 aseq1 mem1 fb1 afb1 try1 try3 try4 | | seq2 seq3 fb2 fb3 try2 catch | aseq2
      aseq3 mem2 mem3 afb2 afb3
parallels:
  tree: parallels.xml
  end:
    status: SUCCESS
    time: 5.0
    trail: start par1 par2 par5 all1 all2 rate task rr1 recover task | pipe recover task | par3
      par4-halted par6 par7-halted all3 all-failed rr2 rr3
switches:
  tree: switches.xml
  end:
    status: SUCCESS
    time: 4.0
    trail: start case2-halted case3-halted case4-halted case5-halted case6-halted | default2 default3
      default4 default5 default6
choices:
  tree: choices.xml
  end:
    status: SUCCESS
    time: 8.0
    trail: start once rs2 rf1 | rs3 rf2 | else score open choice2 | rs0 rf0 | | rs1 rf3
loops:
  tree: loops.xml
  end:
    status: SUCCESS
    time: 9.0
    trail: start repeat retry loop hall 7 1 true 0.5 x | repeat retry lab | loop 8 2 false 1.5
      y | repeat retry office | | loop 9 3 true 2.5 z |
timers:
  tree: timers.xml
  end:
    status: SUCCESS
    time: 8.0
    trail: start cool | | sleep cool | wait | delay | slow-halted
entries:
  tree: entries.xml
  end:
    status: SUCCESS
    time: 11.0
    trail: start updated | awaited unskipped | | | unknown valid unset updated | | | | awaited
      unskipped
attachments:
  tree: attachments.xml
  end:
    status: SUCCESS
    time: 6.0
    trail: start lap guarded-halted | lap | own-progress no-progress | lap-halted repeat-halted
      skipped-sequence skipped-decorator
events:
  tree: events.xml
  end:
    status: SUCCESS
    time: 13.0
    trail: start body ended left-halted | | red | transferred after-body | | | green | | | | blue
      timer
state_machine:
  tree: state_machine.xml
  end:
    status: SUCCESS
    time: 5.0
    trail: start boot rest idle | | work tea
clean_ups:
  tree: clean_ups.xml
  end:
    status: SUCCESS
    time: 8.0
    trail: start body cut-halted begun-halted due | handed-over | after-failure | too-slow-halted
      | | next
held_result:
  tree: held_result.xml
  end:
    status: FAILURE
    time: 6.0
    trail: start cut-halted | | | clean-up
subtrees:
  tree: subtrees.xml
  end:
    status: SUCCESS
    time: 4.0
    trail: start hall-2 Ada Lovelace/hall | lab-0.5 Ada Lovelace/lab 2
format3:
  tree: format3.xml
  end:
    status: SUCCESS
    time: 8.0
    trail: start par1 par2 star1 par3 retry repeat | retry repeat | star2 par4 par5-halted | retry
      repeat | | repeat never-halted
lost_entry:
  tree: lost_entry.xml
  end:
    status: SUCCESS
    time: 5.0
    trail: start | | done
literal_with_colon:
  tree: literal_with_colon.xml
  end:
    status: SUCCESS
    time: 5.0
    trail: 'start | | Ward 3: bed 12'
unstored_loop:
  tree: unstored_loop.xml
  end:
    status: SUCCESS
    time: 11.0
    trail: start 0 | | 1 | | | 2 | | | 3 end
  or_refused_naming: waypoints
unstored_backlog:
  tree: unstored_backlog.xml
  end:
    status: SUCCESS
    time: 12.0
    trail: start | | | handler | | | | | handler | body
  or_refused_naming: orders
editor:
  tree: editor.json
  end:
    status: SUCCESS
    time: 6.0
    trail: start filter | | filtered unfiltered | called
