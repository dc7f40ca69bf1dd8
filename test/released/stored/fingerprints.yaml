files:
  ../journals/attachments.xml: 695c83a9ddc4bac271be542dc3f4544330a848436c1598031484acd53196d559
  ../journals/choices.xml: 0986a5d23ec88a7e50eaaae78f9883d48f6b2dfda7feccb97129ff465be86caf
  ../journals/clean_ups.xml: b0bba1087d9ecdf27e2400e439ba05daa286d9a779a19d7ec7fd1acfdf144f57
  ../journals/editor.json: 4e419776c74ad182cf5daa1e9dcec896a89a7840a626a185f8f15e9e848c365e
  ../journals/entries.xml: 91c44c7657c3dd0f8e9960d4d1eab95fe78e26dbb1ab2bdf62faf32d6cde2dab
  ../journals/events.xml: b0b2ed8e47d8a407c76dec16b066fb764758d067921f4a41db43aa0d93b95518
  ../journals/format3.xml: ab991aca25978311abe2b8ee8394f740f75e19db929f674d39c1102e432d7290
  ../journals/held_result.xml: 76544d9c01b51c9248912787d37ab0ff4b39f4996449c49f122de196792c7f27
  ../journals/literal_with_colon.xml: c96cc47c017705ab8d824d244fe7ac83bc51e3c44cb0b389815c3e2f4114958d
  ../journals/loops.xml: 81547ad9b4d5a0404a2be73b8fedee653a94da99256527fc4f527a9974ac7dba
  ../journals/lost_entry.xml: be496298a62e93edbbbc4816484b5c95fc8270633b109e89b43a239506067ae6
  ../journals/parallels.xml: d53702a3cfc7bba6eea70500a4c76f8836ae8f5938dc655988c7b33827fbef19
  ../journals/sequences.xml: 3aa5862f9017ddb2bb50fe550b458e092ab47b8869ae1c0bdd8bd44de62623f9
  ../journals/state_machine.xml: c1db10f5571e9da5785a0c0bcbb1ebbb2653c8b3802d01e9d5ddac5246b89c7d
  ../journals/subtrees.xml: 148362ca506771f83917b2f2b5397dc0959838ad214ab846714b9f9cd90ec5fd
  ../journals/switches.xml: 41fac7a12b1a3a786485bd0fe3cb0fd081a34980ac0af66247727f2238d6d98a
  ../journals/timers.xml: 7cca069f67dea406e4c6d6ef48899baf0a8c07402fc6693ab6244af54994137f
  ../journals/unstored_backlog.xml: 8a004186ce07f4459ae9ded33908f75cdbab16d43061af0890ee518e484b9835
  ../journals/unstored_loop.xml: 09f5edcb72a9ce467c74030827188818db664dbfc616a06a60c2fe735c83c083
  trees/calls_folder.xml: 61a35bd5c88a70862d9bbe08f375966d41fc4c402e5b28eb0daf0ef3ba4df926
  trees/includes.xml: 743e2a0be7b88de64f83fbc66cf239bcf28df67b5d2b79d2c66830757fa886c8
  trees/mission.xml: 980ca4c2894af33796c5c8a0192acfbff5e7fd1e695ddad26c23d7ecc9485819
  trees/types.xml: 7f0073e84e14ea3781fb2b7e1915eaf6787af57863ca7cc793f0c0c3bc4d1a2a
hospital:
  Deliver: f7df84eadca98bef85db222347bee5595d7116e9359ca281bf323cd90e815486
  Rest: ceba99a14cd65fe624dbd42822fa73a0f23dcb9e949f69ca900e1172be0670c0
